# The examples, for this computer or for the emulated Cortex-M board that MIDGE_EXAMPLE_BOARD names.
# `cmake --build FOLDER --target examples` puts them in FOLDER/examples.

set(MIDGE_EXAMPLE_BOARD mps2-an386 CACHE STRING "The board of cross-built examples: a script in boards/")

# Writes NAME_model_data.h, as TFLM's own tools would.
function(midge_write_model_header model)
  get_filename_component(name ${model} NAME_WE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${model})
  file(READ ${model} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
  file(CONFIGURE OUTPUT ${name}_model_data.h CONTENT "#pragma once
alignas(16) const unsigned char g_${name}_model_data[] = {${bytes}};
constexpr unsigned int g_${name}_model_data_size = sizeof g_${name}_model_data;
")
endfunction()

function(midge_add_example name source model)
  midge_write_model_header(${CMAKE_CURRENT_SOURCE_DIR}/${model})
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
  midge_enable_warnings(${name})
  # The tests' build has the library already.
  target_link_libraries(${name} PRIVATE $<IF:$<TARGET_EXISTS:midge_host_tflm>,midge_host_tflm,midge::tflm>)
  if(CMAKE_CROSSCOMPILING)
    set(boards ${midge_SOURCE_DIR}/boards)
    target_sources(${name} PRIVATE tflm/board_port.cc ${boards}/board.cc ${boards}/cortex_m.cc)
    target_include_directories(${name} PRIVATE ${boards})
    target_compile_options(${name} PRIVATE -fno-exceptions -fno-rtti -fno-threadsafe-statics)
    target_link_options(${name} PRIVATE --specs=nano.specs -nostartfiles -Wl,--gc-sections
                        -L${boards} -T${boards}/${MIDGE_EXAMPLE_BOARD}.ld)
  endif()
  add_dependencies(examples ${name})
endfunction()

add_custom_target(examples)
midge_add_example(sine tflm/sine.cc tflm/sine.tflite)
midge_add_example(picture tflm/picture.cc demo/fashion.tflite)
midge_add_example(keyword tflm/keyword.cc tflm/keyword.tflite)
midge_add_example(custom_op custom_op/main.cc custom_op/l2.tflite)
