# GCC with picolibc for RISC-V. The preset, or CMAKE_CXX_FLAGS, names the instruction set.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR riscv32)
if(NOT CMAKE_CXX_COMPILER)
  set(CMAKE_C_COMPILER riscv64-unknown-elf-gcc)
  set(CMAKE_CXX_COMPILER riscv64-unknown-elf-g++)
endif()
set(MIDGE_COMPILER_PACKAGES gcc-riscv64-unknown-elf picolibc-riscv64-unknown-elf)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
