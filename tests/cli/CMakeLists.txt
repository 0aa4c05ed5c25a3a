# The parts of the command that a test cannot reach by running it.
add_executable(cli_test device_choice_test.cpp ${PROJECT_SOURCE_DIR}/cli/device_choice.cpp)
target_include_directories(cli_test PRIVATE ${PROJECT_SOURCE_DIR}/cli)
target_compile_options(cli_test PRIVATE -O0)
target_link_libraries(cli_test PRIVATE subtexel subtexel_flags fmt::fmt GTest::gmock_main)
add_test(NAME cli COMMAND cli_test --gtest_brief=1)
