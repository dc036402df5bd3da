# The extension module midge._native. The build tree's python/ folder can be imported as it is.

execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_folder
                OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG QUIET HINTS ${nanobind_folder})
if(NOT nanobind_FOUND)
  message(FATAL_ERROR "The Python module needs nanobind:\n"
                      "  ${Python_EXECUTABLE} -m pip install nanobind\n")
endif()

# Outside a wheel this is only for the tests, and optimising it would take longer than they do.
if(NOT SKBUILD)
  add_compile_options(-O0)
endif()

# Most of each file's time goes on Python's headers.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

nanobind_add_module(midge_python NB_SUPPRESS_WARNINGS NOMINSIZE native/module.cc
                    native/preserving_run.cc)
set_target_properties(midge_python PROPERTIES OUTPUT_NAME _native
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/midge)
target_link_libraries(midge_python PRIVATE midge_host)
# Another module in the process may have symbols of the same names.
target_link_options(midge_python PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>)
midge_enable_warnings(midge_python)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} midge/*.py midge/*.pyi
     midge/py.typed)
foreach(source IN LISTS sources)
  configure_file(${source} ${source} COPYONLY)
endforeach()

if(SKBUILD)
  install(TARGETS midge_python DESTINATION midge)
  install(FILES ${sources} DESTINATION midge)
endif()
