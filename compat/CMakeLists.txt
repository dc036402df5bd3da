# The TFLM-compatible library.

function(midge_add_tflm_library target runtime)
  file(GLOB sources CONFIGURE_DEPENDS ${midge_SOURCE_DIR}/compat/src/*.cc)
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} PUBLIC ${midge_SOURCE_DIR}/compat/include
                             PRIVATE ${midge_SOURCE_DIR}/src)
  target_link_libraries(${target} PUBLIC ${runtime})
  midge_enable_warnings(${target} -Wconversion)
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(${target} PRIVATE -fno-exceptions -fno-rtti -ffunction-sections
                           -fdata-sections)
    if(NOT CMAKE_CROSSCOMPILING)
      # These hold the vtables of a MicroContext. An application under UBSan checks their type.
      list(FILTER sources INCLUDE REGEX "(custom_context|kernel_runner)\\.cc$")
      set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -frtti)
    endif()
  endif()
endfunction()

midge_add_tflm_library(midge_tflm midge)
set_target_properties(midge_tflm PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${midge_BINARY_DIR})
add_library(midge::tflm ALIAS midge_tflm)
