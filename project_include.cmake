# ESP-IDF reads this before any component.
include(${CMAKE_CURRENT_LIST_DIR}/cmake/add_model.cmake)
