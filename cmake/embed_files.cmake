# Adds a source to the target that defines kEmbeddedFiles from the given files. The assembler reads
# them, so editing one costs next to no compile time.
function(midge_embed_files target)
  set(definitions "")
  set(rows "")
  foreach(file IN LISTS ARGN)
    file(RELATIVE_PATH path ${midge_SOURCE_DIR} ${file})
    string(MAKE_C_IDENTIFIER "embedded/${path}" name)
    string(APPEND definitions
           "extern \"C\" const char ${name}[], ${name}_end[];\n"
           "asm(R\"(.pushsection .rodata\n${name}: .incbin \"${file}\"\n${name}_end:\n.popsection)\");\n")
    string(APPEND rows "    {\"${path}\", ${name}, ${name}_end},\n")
  endforeach()

  set(source ${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cc)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "target/embedded_files.h"
@definitions@
const midge::host::EmbeddedFile midge::host::kEmbeddedFiles[] = {
@rows@    {},
};
]])
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${ARGN}")
  target_sources(${target} PRIVATE ${source})
endfunction()
