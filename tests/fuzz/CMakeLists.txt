add_library(fuzz_exercise STATIC exercise.cc)
target_include_directories(fuzz_exercise PUBLIC ..)
target_link_libraries(fuzz_exercise PUBLIC midge_host_runtime)
midge_enable_warnings(fuzz_exercise)

add_executable(sweep sweep.cc)
target_link_libraries(sweep PRIVATE fuzz_exercise)
midge_enable_warnings(sweep)

# fuzz.py configures a build of its own for this, with clang.
add_executable(model_fuzzer EXCLUDE_FROM_ALL model_fuzzer.cc sites.cc)
target_link_libraries(model_fuzzer PRIVATE fuzz_exercise)
target_link_options(model_fuzzer PRIVATE -fsanitize=fuzzer)
midge_enable_warnings(model_fuzzer)
