midge_add_tflm_library(midge_host_tflm midge_host_runtime)

add_executable(tflm_runner runner.cc)
target_link_libraries(tflm_runner PRIVATE midge_host_tflm)
midge_enable_warnings(tflm_runner)

# test_cases.py runs this, with the models that it needs.
file(GLOB cases CONFIGURE_DEPENDS *_cases.cc)
add_executable(tflm_cases ${cases})
target_link_libraries(tflm_cases PRIVATE midge_host_tflm GTest::gmock GTest::gtest_main)
target_compile_options(tflm_cases PRIVATE -O0)
midge_enable_warnings(tflm_cases)
