add_executable(memory_study
  difference.cu downscale.cu expansion.cu filtering.cu lookup.cu main.cu rotation.cu sobel.cu)
target_link_libraries(memory_study PRIVATE subtexel::subtexel subtexel_flags)
set_target_properties(memory_study PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
