# Installs the device library as sources, because each firmware builds it with flags of its own.
# The folder is at once a CMake package, a Zephyr module, an ESP-IDF component and a PlatformIO library.

set(destination share/midge)
if(SKBUILD)
  set(destination ${SKBUILD_DATA_DIR}/${destination})
endif()

install(FILES CMakeLists.txt LICENSE idf_component.yml library.json project_include.cmake
        DESTINATION ${destination})
# A wheel cannot hold the link compat/include/midge.
install(DIRECTORY cmake compat include src zephyr DESTINATION ${destination}
        REGEX "/compat/include/midge$" EXCLUDE)
