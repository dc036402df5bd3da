# midge_add_model(<target> <model> [MODE interpret|compile] [NAME <name>] [TARGET <core>]
#                 [OPTIONS <option>...])
#
# Which sources a model needs depends on the model, so they are written while CMake configures, and
# a change of the model or of the command configures again. docs/building.md has the details.
include_guard(GLOBAL)
cmake_policy(VERSION 3.21)

include(${CMAKE_CURRENT_LIST_DIR}/detect_target.cmake)

# Sets MIDGE_COMMAND, and `release` to the version that it shares with the library.
function(_midge_find_command release)
  get_filename_component(root "${CMAKE_CURRENT_FUNCTION_LIST_DIR}" DIRECTORY)
  # Beside an installed share/midge, in a checkout's build, or on PATH.
  find_program(MIDGE_COMMAND midge HINTS "${root}/../../bin" "${root}/build" NO_CMAKE_FIND_ROOT_PATH
               DOC "The midge command, for midge_add_model")
  execute_process(COMMAND "${MIDGE_COMMAND}" --version OUTPUT_VARIABLE printed
                  RESULT_VARIABLE status OUTPUT_STRIP_TRAILING_WHITESPACE)
  if(EXISTS "${root}/pyproject.toml")
    set(remedy "Install it with\n  pip install \"${root}\"\nor set MIDGE_COMMAND to its path.")
  else()
    set(remedy "Set MIDGE_COMMAND to the path of the one that came with ${root}.")
  endif()
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "midge_add_model cannot run the midge command (${MIDGE_COMMAND}). ${remedy}")
  endif()

  # An arena's size holds for one release only.
  include("${root}/cmake/midge-config-version.cmake")
  string(REGEX MATCH "[0-9.]+" found "${printed}")
  if(NOT found STREQUAL PACKAGE_VERSION)
    message(FATAL_ERROR "midge_add_model needs release ${PACKAGE_VERSION} of the midge command, "
                        "but ${MIDGE_COMMAND} is ${found}. ${remedy}")
  endif()
  set(${release} ${found} PARENT_SCOPE)
endfunction()

# Runs the command with ARGN into `folder`, unless that already holds the result.
function(_midge_generate folder model release)
  file(SHA256 "${model}" model_hash)
  file(TIMESTAMP "${MIDGE_COMMAND}" command_time)
  set(recipe "${MIDGE_COMMAND} ${release} ${command_time} ${model_hash} ${ARGN}")
  if(EXISTS "${folder}/recipe.txt")
    file(READ "${folder}/recipe.txt" last_recipe)
    if(last_recipe STREQUAL recipe)
      return()
    endif()
  endif()

  file(REMOVE_RECURSE "${folder}")
  execute_process(COMMAND "${MIDGE_COMMAND}" ${ARGN} -o "${folder}" "${model}"
                  OUTPUT_QUIET ERROR_VARIABLE errors RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    string(REPLACE "\n" "\n " errors "${errors}")
    message(FATAL_ERROR "midge_add_model failed:\n ${errors}")
  endif()
  list(JOIN ARGN " " arguments)
  message(STATUS "midge ${arguments} ${model}")
  file(WRITE "${folder}/recipe.txt" "${recipe}")
endfunction()

# A target's models share one folder, so that each kernel is built once. A file that is unchanged
# keeps its time.
function(_midge_add_generated target from folder)
  # A bracket in the folder's name is no pattern.
  string(REGEX REPLACE "([][*?])" "[\\1]" pattern "${from}")
  file(GLOB_RECURSE files RELATIVE "${from}" "${pattern}/*")
  list(FILTER files EXCLUDE REGEX "\\.(txt|cmake)$")
  foreach(file IN LISTS files)
    get_property(taken TARGET ${target} PROPERTY MIDGE_MODEL_FILES)
    if(file IN_LIST taken)
      message(FATAL_ERROR "Two models of ${target} would write ${file}. Give one another NAME.")
    elseif(NOT file MATCHES "/")
      set_property(TARGET ${target} APPEND PROPERTY MIDGE_MODEL_FILES ${file})
    endif()

    set(path "${folder}/${file}")
    get_filename_component(parent "${path}" DIRECTORY)
    file(MAKE_DIRECTORY "${parent}")
    file(COPY_FILE "${from}/${file}" "${path}" ONLY_IF_DIFFERENT)
    if(file MATCHES "\\.cc?$")
      target_sources(${target} PRIVATE "${path}")
    endif()
    if(file MATCHES "\\.cc$" AND CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
      set_property(SOURCE "${path}" TARGET_DIRECTORY ${target} PROPERTY COMPILE_OPTIONS
                   -fno-exceptions -fno-rtti -ffunction-sections -fdata-sections)
    endif()
  endforeach()
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  target_compile_features(${target} PRIVATE cxx_std_17)
endfunction()

function(midge_add_model target model)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "MODE;NAME;TARGET" "OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR DEFINED arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "midge_add_model takes MODE, NAME, TARGET and OPTIONS, each with a value, "
                        "not ${arg_UNPARSED_ARGUMENTS}${arg_KEYWORDS_MISSING_VALUES}.")
  endif()
  if(NOT DEFINED arg_MODE OR arg_MODE STREQUAL "interpret")
    set(arguments embed)
  elseif(arg_MODE STREQUAL "compile")
    set(arguments compile)
  else()
    message(FATAL_ERROR "midge_add_model's MODE is interpret or compile, not ${arg_MODE}.")
  endif()
  if(NOT CMAKE_CXX_COMPILER_LOADED)
    message(FATAL_ERROR "A model's sources are C++. Add CXX to the LANGUAGES of your project().")
  endif()
  get_filename_component(model "${model}" ABSOLUTE)
  if(NOT EXISTS "${model}" OR IS_DIRECTORY "${model}")
    message(FATAL_ERROR "midge_add_model finds no file ${model}. The model must exist when CMake "
                        "configures.")
  endif()
  _midge_find_command(release)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${model}" "${MIDGE_COMMAND}")

  if(NOT TARGET ${target})
    add_library(${target} STATIC)
  endif()
  if(arguments STREQUAL "embed")
    # target_link_libraries would force one of its two signatures on the caller.
    foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
      set_property(TARGET ${target} APPEND PROPERTY ${property} midge::midge)
    endforeach()
  endif()

  if(NOT DEFINED arg_TARGET)
    _midge_detect_target(${target} arg_TARGET)
  endif()
  list(APPEND arguments --target ${arg_TARGET} ${arg_OPTIONS})
  if(DEFINED arg_NAME)
    list(APPEND arguments --name ${arg_NAME})
  endif()

  set(folder "${CMAKE_BINARY_DIR}/midge_models/${target}")
  string(MD5 key "${model} ${arg_NAME}")
  _midge_generate("${folder}.${key}" "${model}" ${release} ${arguments})
  _midge_add_generated(${target} "${folder}.${key}" "${folder}")
endfunction()
