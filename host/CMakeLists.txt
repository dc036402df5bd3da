# The device library as the host tools see it: it can name kernels and prepare for any target.
midge_add_device_library(midge_host_runtime)
target_compile_definitions(midge_host_runtime PUBLIC MIDGE_HOST_TOOLS)
target_include_directories(midge_host_runtime PUBLIC ${midge_SOURCE_DIR}/src)

find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(hwy REQUIRED)
find_package(Threads REQUIRED)
find_path(MIDGE_FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h REQUIRED)
find_path(MIDGE_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_library(MIDGE_XXHASH_LIBRARY xxhash REQUIRED)

# Deeper folders hold what the command compiles when it runs: firmware, and the meter.
file(GLOB library_sources CONFIGURE_DEPENDS */*.cc)
file(GLOB command_sources CONFIGURE_DEPENDS cli/*.cc)
set(simd_source ${CMAKE_CURRENT_SOURCE_DIR}/simd/kernels.cc)
list(REMOVE_ITEM library_sources ${command_sources} ${simd_source})

add_library(midge_simd STATIC ${simd_source})
target_include_directories(midge_simd PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(midge_simd PRIVATE midge_host_runtime hwy::hwy)
midge_enable_warnings(midge_simd)

add_library(midge_host STATIC ${library_sources})
target_include_directories(midge_host PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(midge_host SYSTEM PRIVATE ${MIDGE_XXHASH_INCLUDE_DIR}
                           ${MIDGE_FLATBUFFERS_INCLUDE_DIR})
target_link_libraries(midge_host PUBLIC midge_host_runtime fmt::fmt
                      PRIVATE Threads::Threads midge_simd ${MIDGE_XXHASH_LIBRARY})
target_compile_definitions(midge_host PUBLIC MIDGE_VERSION="${midge_VERSION}")
midge_enable_warnings(midge_host)

# What reads pictures, sound, archives and tables.
foreach(library stb exif sndfile samplerate zip csv)
  find_library(MIDGE_${library}_LIBRARY ${library} REQUIRED)
  target_link_libraries(midge_host PRIVATE ${MIDGE_${library}_LIBRARY})
endforeach()

# The command carries all that it cross-builds, so it needs no checkout.
set(patterns include/*.h include/*.hpp include/*.def src/*.cc src/*.h src/*.def src/*.inc
    boards/*.cc boards/*.h boards/*.ld host/target/firmware/*.cc host/target/firmware/*.h
    host/target/meter/*.c host/target/meter/*.h python/midge/convert/*.py)
list(TRANSFORM patterns PREPEND ${midge_SOURCE_DIR}/)
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS ${patterns})
include(${midge_SOURCE_DIR}/cmake/embed_files.cmake)
midge_embed_files(midge_host ${embedded})

add_executable(midge_command ${command_sources})
set_target_properties(midge_command PROPERTIES OUTPUT_NAME midge
                      RUNTIME_OUTPUT_DIRECTORY ${midge_BINARY_DIR})

target_link_libraries(midge_command PRIVATE midge_host CLI11::CLI11 nlohmann_json::nlohmann_json)
midge_enable_warnings(midge_command)
# Parsing and printing take no time to run, but long to optimise.
target_compile_options(midge_command PRIVATE -O0)

install(TARGETS midge_command)
