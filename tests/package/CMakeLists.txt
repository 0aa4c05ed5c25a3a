# A user's project. scripts/check-cmake-package builds it, with the examples beside it.
cmake_minimum_required(VERSION 3.22)
project(user LANGUAGES CXX)

find_package(subtexel 0.1 REQUIRED COMPONENTS core)
if(TARGET subtexel::io OR TARGET JPEG::JPEG)
  message(FATAL_ERROR "The core alone must not need the codecs.")
endif()
add_executable(core_only core_only.cpp)
target_link_libraries(core_only PRIVATE subtexel::subtexel)

find_package(subtexel REQUIRED)
add_executable(thumbnail thumbnail.cpp)
target_link_libraries(thumbnail PRIVATE subtexel::io)

add_subdirectory(kernel)
