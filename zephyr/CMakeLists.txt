# The repository as a Zephyr module.

if(NOT CONFIG_MIDGE)
  return()
endif()
if(CONFIG_STD_CPP98 OR CONFIG_STD_CPP11 OR CONFIG_STD_CPP14)
  message(FATAL_ERROR "Midge needs C++17 or later. Set CONFIG_STD_CPP17=y.")
endif()

set(root ${ZEPHYR_CURRENT_MODULE_DIR})
include(${root}/cmake/add_model.cmake)

zephyr_library_named(midge)
add_library(midge::midge ALIAS midge)
zephyr_include_directories(${root}/include)
zephyr_library_include_directories(${root}/src)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${root}/src/*.cc)
zephyr_library_sources(${sources})

if(CONFIG_MIDGE_TFLM)
  zephyr_include_directories(${root}/compat/include)
  file(GLOB sources CONFIGURE_DEPENDS ${root}/compat/src/*.cc)
  zephyr_library_sources(${sources})
endif()
