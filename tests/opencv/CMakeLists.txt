# Debian ships OpenCV's CMake package only with all of its modules, and the core is enough here.
find_path(SUBTEXEL_OPENCV_HEADERS opencv2/core.hpp PATH_SUFFIXES opencv4 opencv5 REQUIRED)
find_library(SUBTEXEL_OPENCV_CORE opencv_core REQUIRED)
add_library(opencv_for_tests INTERFACE)
target_include_directories(opencv_for_tests SYSTEM INTERFACE ${SUBTEXEL_OPENCV_HEADERS})
target_link_libraries(opencv_for_tests INTERFACE ${SUBTEXEL_OPENCV_CORE})

add_executable(opencv_test opencv_test.cpp)
target_compile_options(opencv_test PRIVATE -O0)
target_link_libraries(opencv_test PRIVATE subtexel subtexel_flags opencv_for_tests GTest::gmock_main)
add_test(NAME opencv COMMAND opencv_test --gtest_brief=1)
