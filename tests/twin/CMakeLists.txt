# For the host. twin.py builds the driver for each board, without host_board.cc.
add_library(twin_trials STATIC node_trials.cc recording.cc host_board.cc)
target_include_directories(twin_trials PUBLIC .. ${midge_SOURCE_DIR}/boards)
target_link_libraries(twin_trials PUBLIC midge_host_runtime)

add_executable(twin_driver driver.cc)
add_executable(faulty_kernel faulty_kernel.cc)
target_link_libraries(twin_driver PRIVATE twin_trials)
target_link_libraries(faulty_kernel PRIVATE twin_trials)

foreach(target twin_trials twin_driver faulty_kernel)
  midge_enable_warnings(${target})
endforeach()
