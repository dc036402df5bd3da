add_executable(checked_rig rig.cc)
target_link_libraries(checked_rig PRIVATE midge_host)
midge_enable_warnings(checked_rig)
