subtexel_require(CLI11 CONFIG)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(subtexel_cli ${sources})
set_target_properties(subtexel_cli PROPERTIES
  OUTPUT_NAME subtexel RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(subtexel_cli
  PRIVATE subtexel::io subtexel_flags CLI11::CLI11 fmt::fmt Threads::Threads)

if(SKBUILD)
  install(TARGETS subtexel_cli DESTINATION ${SKBUILD_SCRIPTS_DIR})
endif()
