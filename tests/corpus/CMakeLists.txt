add_executable(rig rig.cc)
set_target_properties(rig PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${midge_BINARY_DIR})
target_link_libraries(rig PRIVATE midge_host)
midge_enable_warnings(rig)
