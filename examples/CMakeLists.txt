set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_executable(thumbnail thumbnail.cpp)
target_link_libraries(thumbnail PRIVATE subtexel::io subtexel_flags)

add_executable(swirl swirl.cu)
target_link_libraries(swirl PRIVATE subtexel::io)
if(SUBTEXEL_HAS_CUDA)
  target_compile_options(swirl PRIVATE -std=c++20 --use_fast_math -Xcompiler=-ffast-math)
else()
  set_source_files_properties(swirl.cu PROPERTIES LANGUAGE CXX)
  target_compile_options(swirl PRIVATE -ffast-math)
endif()
