# Finds what the command and the Python module need, and names all that is missing at once.
# tools/install-packages has the same list.

set(missing_packages "")

macro(midge_find_package name debian_package)
  find_package(${name} QUIET ${ARGN})
  if(NOT ${name}_FOUND)
    list(APPEND missing_packages ${debian_package})
  endif()
endmacro()

# For a library with no CMake package. Defines the target midge_dependency::NAME.
macro(midge_find_library name header debian_package)
  find_path(MIDGE_${name}_INCLUDE_DIR ${header})
  find_library(MIDGE_${name}_LIBRARY ${name})
  if(MIDGE_${name}_INCLUDE_DIR AND MIDGE_${name}_LIBRARY)
    add_library(midge_dependency::${name} UNKNOWN IMPORTED)
    set_target_properties(midge_dependency::${name} PROPERTIES
                          IMPORTED_LOCATION ${MIDGE_${name}_LIBRARY}
                          INTERFACE_INCLUDE_DIRECTORIES ${MIDGE_${name}_INCLUDE_DIR})
  else()
    list(APPEND missing_packages ${debian_package})
  endif()
endmacro()

find_package(Threads REQUIRED)
midge_find_package(CLI11 libcli11-dev)
midge_find_package(fmt libfmt-dev)
midge_find_package(nlohmann_json nlohmann-json3-dev)
midge_find_package(hwy libhwy-dev)
midge_find_library(xxhash xxhash.h libxxhash-dev)
midge_find_library(stb stb/stb_image.h libstb-dev)
midge_find_library(exif libexif/exif-data.h libexif-dev)
midge_find_library(sndfile sndfile.h libsndfile1-dev)
midge_find_library(samplerate samplerate.h libsamplerate0-dev)
midge_find_library(zip zip.h libzip-dev)
midge_find_library(csv csv.h libcsv-dev)

find_path(MIDGE_FLATBUFFERS_INCLUDE_DIR flatbuffers/flatbuffers.h)
if(NOT MIDGE_FLATBUFFERS_INCLUDE_DIR)
  list(APPEND missing_packages libflatbuffers-dev)
endif()

if(MIDGE_BUILD_PYTHON)
  midge_find_package(Python python3-dev COMPONENTS Interpreter Development.Module)
endif()

if(missing_packages)
  midge_fail_for_packages(${missing_packages})
endif()
