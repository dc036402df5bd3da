# GCC for Cortex-M. The preset, or CMAKE_CXX_FLAGS, names the core.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
if(NOT CMAKE_CXX_COMPILER)
  set(CMAKE_C_COMPILER arm-none-eabi-gcc)
  set(CMAKE_CXX_COMPILER arm-none-eabi-g++)
endif()
set(MIDGE_COMPILER_PACKAGES gcc-arm-none-eabi libnewlib-arm-none-eabi libstdc++-arm-none-eabi-newlib)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
