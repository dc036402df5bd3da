# Ends a configuration that lacks something with the line that installs it.

function(midge_fail_for_packages)
  list(JOIN ARGN " " packages)
  # CMake leaves an indented line whole.
  message(FATAL_ERROR "Midge's build needs packages that are missing. On Debian or Ubuntu:\n"
                      "  sudo apt install ${packages}\n")
endfunction()

# A toolchain file names the packages of its compiler in MIDGE_COMPILER_PACKAGES.
function(midge_require_compiler)
  if(MIDGE_COMPILER_PACKAGES)
    find_program(compiler ${CMAKE_CXX_COMPILER} NO_CACHE)
  elseif(NOT CMAKE_CXX_COMPILER AND NOT DEFINED ENV{CXX} AND CMAKE_HOST_SYSTEM_NAME STREQUAL Linux)
    find_program(compiler NAMES c++ g++ clang++ NO_CACHE)
    set(MIDGE_COMPILER_PACKAGES g++)
  else()
    return()
  endif()
  if(NOT compiler)
    midge_fail_for_packages(${MIDGE_COMPILER_PACKAGES})
  endif()
endfunction()
