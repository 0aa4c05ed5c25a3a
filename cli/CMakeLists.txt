subtexel_require(CLI11 CONFIG)
subtexel_require(PkgConfig)
subtexel_require_modules(subtexel_yaml GLOBAL yaml-cpp>=0.7)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
# These objects are also linked into the Python module, and by the tests with the emulator.
add_library(subtexel_cli_objects OBJECT ${sources})
subtexel_precompile(subtexel_cli_objects filesystem fmt/format.h)
# CLI11 is slow to optimise, and parses one command line.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O1)
target_link_libraries(subtexel_cli_objects
  PUBLIC subtexel_internal CLI11::CLI11 PkgConfig::subtexel_yaml Threads::Threads)

add_executable(subtexel_cli main.cpp)
set_target_properties(subtexel_cli PROPERTIES
  OUTPUT_NAME subtexel RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(subtexel_cli PRIVATE subtexel_cli_objects subtexel::io)
