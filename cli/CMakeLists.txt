subtexel_require(CLI11 CONFIG)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(subtexel_cli ${sources})
set_target_properties(subtexel_cli PROPERTIES
  OUTPUT_NAME subtexel RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
subtexel_precompile(subtexel_cli filesystem fmt/format.h)
# CLI11 is slow to optimise, and parses one command line.
set_source_files_properties(command_line.cpp PROPERTIES COMPILE_OPTIONS -O1)
target_link_libraries(subtexel_cli
  PRIVATE subtexel::io subtexel_flags CLI11::CLI11 fmt::fmt Threads::Threads)

if(SKBUILD)
  install(TARGETS subtexel_cli DESTINATION ${SKBUILD_SCRIPTS_DIR})
endif()
