add_executable(thumbnail thumbnail.cpp)
set_target_properties(thumbnail PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
target_link_libraries(thumbnail PRIVATE subtexel::io subtexel_flags)
