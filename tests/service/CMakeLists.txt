# These run in no time, but take long to optimise.
target_compile_options(service_test PRIVATE -O0)
