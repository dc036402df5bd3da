# A target for each port that needs more than the library. It is built only if something links it,
# and the kernel's target may be defined later than this.

set(MIDGE_FREERTOS_TARGET freertos_kernel CACHE STRING "The target that supplies FreeRTOS")
set(MIDGE_CMSIS_RTOS2_TARGET cmsis_rtos2 CACHE STRING "The target that supplies CMSIS-RTOS2")

function(midge_add_kernel_port name folder kernel)
  string(TOUPPER ${name} upper_name)
  add_library(midge_${name} STATIC EXCLUDE_FROM_ALL ${folder}/${name}.cc)
  add_library(midge::${name} ALIAS midge_${name})
  target_compile_definitions(midge_${name} PRIVATE MIDGE_PORT_${upper_name})
  target_compile_options(midge_${name} PRIVATE
                         $<$<CXX_COMPILER_ID:GNU,Clang>:-fno-exceptions -fno-rtti>)
  target_link_libraries(midge_${name} PUBLIC midge::midge ${kernel})
  # Tools that read compile_commands.json would miss the kernel's headers.
  if(PROJECT_IS_TOP_LEVEL AND TARGET midge)
    set_target_properties(midge_${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
endfunction()

# `folder` holds the ports' sources.
function(midge_add_ports folder)
  midge_add_kernel_port(freertos ${folder} ${MIDGE_FREERTOS_TARGET})
  midge_add_kernel_port(cmsis_rtos2 ${folder} ${MIDGE_CMSIS_RTOS2_TARGET})

  add_library(midge_posix INTERFACE)
  add_library(midge::posix ALIAS midge_posix)
  target_link_libraries(midge_posix INTERFACE midge::midge -pthread)
endfunction()

if(TARGET midge)
  midge_add_ports(${CMAKE_CURRENT_LIST_DIR}/../src/service/ports)
endif()
