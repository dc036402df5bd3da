# The device library as the host tools see it: it can name kernels and prepare for any target.
midge_add_device_library(midge_host_runtime)
target_compile_definitions(midge_host_runtime PUBLIC MIDGE_HOST_TOOLS)
target_include_directories(midge_host_runtime PUBLIC ${midge_SOURCE_DIR}/src)

# Deeper folders hold what the command compiles when it runs: firmware, and the meter.
file(GLOB library_sources CONFIGURE_DEPENDS */*.cc)
file(GLOB command_sources CONFIGURE_DEPENDS check/*.cc cli/*.cc convert/*.cc embed/*.cc fault/*.cc
     packaging/*.cc report/*.cc)
set(simd_source ${CMAKE_CURRENT_SOURCE_DIR}/simd/kernels.cc)
list(REMOVE_ITEM library_sources ${command_sources} ${simd_source})

add_library(midge_simd STATIC ${simd_source})
target_include_directories(midge_simd PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(midge_simd PRIVATE midge_host_runtime hwy::hwy)
midge_enable_warnings(midge_simd)

add_library(midge_host STATIC ${library_sources})
target_include_directories(midge_host PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(midge_host SYSTEM PRIVATE ${MIDGE_FLATBUFFERS_INCLUDE_DIR})
target_link_libraries(midge_host PUBLIC midge_host_runtime fmt::fmt
                      PRIVATE Threads::Threads midge_simd midge_dependency::xxhash
                      nlohmann_json::nlohmann_json)
target_compile_definitions(midge_host PUBLIC MIDGE_VERSION="${midge_VERSION}")
midge_enable_warnings(midge_host)

# What reads pictures, sound, archives and tables.
foreach(library stb exif sndfile samplerate zip csv)
  target_link_libraries(midge_host PRIVATE midge_dependency::${library})
endforeach()

# The command carries all that it cross-builds, so it needs no checkout.
set(patterns include/*.h include/*.hpp include/*.def src/*.cc src/*.h src/*.def src/*.inc
    boards/*.cc boards/*.h boards/*.ld host/target/firmware/*.cc host/target/firmware/*.h
    host/target/meter/*.c host/target/meter/*.h host/report/page/* python/midge/convert/*.py
    compat/*.cc compat/*.h compat/*.def)
list(TRANSFORM patterns PREPEND ${midge_SOURCE_DIR}/)
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS ${patterns})
include(${midge_SOURCE_DIR}/cmake/embed_files.cmake)
midge_embed_files(midge_host ${embedded})

add_executable(midge_command ${command_sources})
set_target_properties(midge_command PROPERTIES OUTPUT_NAME midge
                      RUNTIME_OUTPUT_DIRECTORY ${midge_BINARY_DIR})

target_link_libraries(midge_command PRIVATE midge_host CLI11::CLI11)
midge_enable_warnings(midge_command)
# Parsing and printing take no time to run, but long to optimise.
target_compile_options(midge_command PRIVATE -O0)

# The standard library's templates take most of the time to compile, so each folder is one unit.
# Names in anonymous namespaces must therefore differ within a folder.
foreach(source IN LISTS library_sources command_sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME group)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
endforeach()
set_target_properties(midge_host midge_command PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)

# A wheel has a folder for commands, which pip puts on PATH.
if(SKBUILD)
  install(TARGETS midge_command DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  install(TARGETS midge_command)
endif()
