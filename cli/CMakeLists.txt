subtexel_require(CLI11 CONFIG)

add_executable(subtexel_cli
  blur.cpp command.cpp command_line.cpp convert.cpp correlate.cpp device_choice.cpp
  disparity_pictures.cpp filter.cpp interrupts.cpp jobs.cpp lut.cpp main.cpp messages.cpp
  progress.cpp rank.cpp resize.cpp runner.cpp stereo.cpp undistort.cpp warp.cpp)
set_target_properties(subtexel_cli PROPERTIES
  OUTPUT_NAME subtexel RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(subtexel_cli
  PRIVATE subtexel::io subtexel_flags CLI11::CLI11 fmt::fmt Threads::Threads)

if(SKBUILD)
  install(TARGETS subtexel_cli DESTINATION ${SKBUILD_SCRIPTS_DIR})
endif()
