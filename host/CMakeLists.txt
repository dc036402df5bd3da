# The device library as the host tools see it: it can name kernels and prepare for any target.
midge_add_device_library(midge_host_runtime)
target_compile_definitions(midge_host_runtime PUBLIC MIDGE_HOST_TOOLS)
target_include_directories(midge_host_runtime PUBLIC ${midge_SOURCE_DIR}/src)
