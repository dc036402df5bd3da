# Works out the midge command's --target from the flags that a CMake target is compiled with.
include_guard(GLOBAL)

# The options of `target`, and those that the libraries which it links pass on.
function(_midge_options_of target result)
  get_property(options TARGET ${target} PROPERTY COMPILE_OPTIONS)
  get_property(waiting TARGET ${target} PROPERTY LINK_LIBRARIES)
  set(seen "")
  while(waiting)
    list(POP_FRONT waiting library)
    if(TARGET "${library}" AND NOT library IN_LIST seen)
      list(APPEND seen ${library})
      get_property(more TARGET ${library} PROPERTY INTERFACE_COMPILE_OPTIONS)
      list(APPEND options ${more})
      get_property(more TARGET ${library} PROPERTY INTERFACE_LINK_LIBRARIES)
      list(APPEND waiting ${more})
    endif()
  endwhile()
  # What lies in a generator expression may not apply.
  string(GENEX_STRIP "${options}" options)
  string(REGEX REPLACE "SHELL:| " ";" options "${options}")
  set(${result} ${options} PARENT_SCOPE)
endfunction()

function(_midge_detect_target target result)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" type)
  separate_arguments(flags NATIVE_COMMAND
                     "${CMAKE_CXX_COMPILER_ARG1} ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${type}}")
  _midge_options_of(${target} options)
  list(FILTER options INCLUDE REGEX "^(-m|--target=|-DMIDGE_)")
  if(CMAKE_CXX_COMPILER_TARGET AND CMAKE_CXX_COMPILER_ID MATCHES Clang)
    list(PREPEND flags --target=${CMAKE_CXX_COMPILER_TARGET})
  endif()

  # The library's own header chooses the kernels, so ask that.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} ${flags} ${options} -ffreestanding -dM -E -x c++
                          ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../src/kernels/compiler.h
                  OUTPUT_VARIABLE macros ERROR_VARIABLE errors RESULT_VARIABLE status)
  # With no -mcpu, arm-none-eabi-gcc assumes an ARM7.
  if(NOT status EQUAL 0 OR (macros MATCHES "#define __arm__ " AND NOT macros MATCHES "__ARM_ARCH_PROFILE"))
    message(FATAL_ERROR "midge_add_model cannot tell which core ${target} is built for. Name it, as "
                        "in TARGET cortex-m4, or set -mcpu before the call.\n${errors}")
  elseif(macros MATCHES "#define MIDGE_HAS_HELIUM 1")
    set(${result} cortex-m55 PARENT_SCOPE)
  elseif(macros MATCHES "#define MIDGE_HAS_DSP 1")
    set(${result} cortex-m4 PARENT_SCOPE)
  elseif(macros MATCHES "#define __thumb__ ")
    set(${result} cortex-m0plus PARENT_SCOPE)
  elseif(macros MATCHES "#define MIDGE_HAS_RV32 1")
    set(${result} rv32imc PARENT_SCOPE)
  else()
    set(${result} host PARENT_SCOPE)
  endif()
endfunction()
