# The repository as an ESP-IDF component. ESP-IDF also runs this as a script, to learn its needs.

file(GLOB_RECURSE sources ${COMPONENT_DIR}/src/*.cc ${COMPONENT_DIR}/compat/src/*.cc)
idf_component_register(SRCS ${sources}
                       INCLUDE_DIRS ${COMPONENT_DIR}/include ${COMPONENT_DIR}/compat/include
                       PRIV_INCLUDE_DIRS ${COMPONENT_DIR}/src)
# ESP-IDF makes warnings errors, and its compilers are newer than those that Midge is tested with.
target_compile_options(${COMPONENT_LIB} PRIVATE -fno-exceptions -fno-rtti -w)
add_library(midge::midge ALIAS ${COMPONENT_LIB})
