# Each folder's *_test.cc files become one GoogleTest program, tests/<folder>_test in the build
# tree. A folder that needs more than that adds a CMakeLists.txt of its own.

find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# The quick tests need none of these, and the others ask for them by name.
set_target_properties(midge midge_tflm midge_command PROPERTIES EXCLUDE_FROM_ALL ON)
# These checks make the standard library's templates slow to compile, and ASan sees the same faults.
target_compile_options(midge_host PRIVATE -fno-sanitize=null,vptr,pointer-overflow,object-size,alignment)

file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}
     */*_test.cc */CMakeLists.txt)
list(TRANSFORM entries REPLACE "/.*" "" OUTPUT_VARIABLE folders)
list(REMOVE_DUPLICATES folders)

foreach(folder IN LISTS folders)
  file(GLOB sources ${folder}/*_test.cc)
  if(sources)
    add_executable(${folder}_test ${sources})
    target_include_directories(${folder}_test PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
    target_link_libraries(${folder}_test PRIVATE midge_host_runtime GTest::gmock GTest::gtest_main
                          rapidcheck)
    target_compile_options(${folder}_test PRIVATE -O0)
    midge_enable_warnings(${folder}_test)
    add_test(NAME ${folder} COMMAND ${folder}_test)
    set_tests_properties(${folder} PROPERTIES ENVIRONMENT "RC_PARAMS=seed=1")
  endif()
  if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
