# The device library: everything under src/.

function(midge_enable_warnings target)
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow ${ARGN}
                           $<$<BOOL:${MIDGE_WARNINGS_AS_ERRORS}>:-Werror>)
  endif()
endfunction()

function(midge_add_device_library target)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${midge_SOURCE_DIR}/src/*.cc)
  add_library(${target} STATIC ${sources})
  target_compile_features(${target} PUBLIC cxx_std_17)
  target_include_directories(${target} PUBLIC ${midge_SOURCE_DIR}/include
                             PRIVATE ${midge_SOURCE_DIR}/src)
  midge_enable_warnings(${target} -Wconversion)
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
    # A section per function lets the linker drop the operators that a firmware does not name.
    target_compile_options(${target} PRIVATE -fno-exceptions -fno-rtti -ffunction-sections
                           -fdata-sections)
  endif()
endfunction()
