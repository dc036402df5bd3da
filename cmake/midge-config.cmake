# For find_package(midge): the targets midge::midge and midge::tflm, and midge_add_model.

# Many vendors' projects enable only C.
if(NOT CMAKE_CXX_COMPILER_LOADED)
  enable_language(CXX)
endif()

if(NOT TARGET midge::midge)
  get_filename_component(midge_ROOT_DIR "${CMAKE_CURRENT_LIST_DIR}" DIRECTORY)
  add_subdirectory("${midge_ROOT_DIR}" "${CMAKE_BINARY_DIR}/midge_library")
endif()
