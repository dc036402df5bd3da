# A target for each port that needs more than the library. It is built only if something links it,
# and the kernel's target may be defined later than this.

add_library(midge_posix INTERFACE)
add_library(midge::posix ALIAS midge_posix)
target_link_libraries(midge_posix INTERFACE midge -pthread)

function(midge_add_kernel_port name kernel)
  string(TOUPPER ${name} upper_name)
  add_library(midge_${name} STATIC EXCLUDE_FROM_ALL
              ${midge_SOURCE_DIR}/src/service/ports/${name}.cc)
  add_library(midge::${name} ALIAS midge_${name})
  target_compile_definitions(midge_${name} PRIVATE MIDGE_PORT_${upper_name})
  target_compile_options(midge_${name} PRIVATE
                         "$<$<CXX_COMPILER_ID:GNU,Clang>:-fno-exceptions;-fno-rtti>")
  target_link_libraries(midge_${name} PUBLIC midge ${kernel})
endfunction()

# Only a firmware's project has a kernel.
if(NOT PROJECT_IS_TOP_LEVEL)
  set(MIDGE_FREERTOS_TARGET freertos_kernel CACHE STRING "The target that supplies FreeRTOS")
  set(MIDGE_CMSIS_RTOS2_TARGET cmsis_rtos2 CACHE STRING "The target that supplies CMSIS-RTOS2")
  midge_add_kernel_port(freertos ${MIDGE_FREERTOS_TARGET})
  midge_add_kernel_port(cmsis_rtos2 ${MIDGE_CMSIS_RTOS2_TARGET})
endif()
