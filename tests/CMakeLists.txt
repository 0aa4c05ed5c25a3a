subtexel_require(GTest CONFIG)

add_library(subtexel_testing INTERFACE)
target_include_directories(subtexel_testing INTERFACE .)
target_link_libraries(subtexel_testing INTERFACE subtexel_internal)

add_library(subtexel_harness OBJECT harness/backend.cpp harness/pixels.cpp harness/placed.cpp)
target_link_libraries(subtexel_harness PUBLIC subtexel_testing)

add_library(subtexel_conformance OBJECT
  cpp/context_test.cpp cpp/convert_test.cpp cpp/errors_test.cpp cpp/filter_property_test.cpp
  cpp/filter_test.cpp cpp/frame_test.cpp cpp/lut_test.cpp cpp/memory_test.cpp
  cpp/preprocess_test.cpp cpp/resize_property_test.cpp cpp/resize_test.cpp
  cpp/sample_test.cpp cpp/streaming_test.cpp cpp/warp_test.cpp
  cpp/camera_test.cpp cpp/cost_volume_test.cpp cpp/match_stages_test.cpp cpp/match_test.cpp)
target_compile_options(subtexel_conformance PRIVATE -O0)
set_source_files_properties(cpp/match_stages_test.cpp PROPERTIES COMPILE_OPTIONS -O1)
target_link_libraries(subtexel_conformance PUBLIC subtexel_testing GTest::gmock_main)

# The same tests, and a bridge for pytest, against each of the two libraries.
function(subtexel_add_platform platform library)
  add_executable(conformance_${platform} harness/platform_${platform}.cpp ${ARGN})
  target_link_libraries(conformance_${platform} subtexel_conformance subtexel_harness ${library})
  foreach(shard RANGE 3)
    add_test(NAME ${platform}_${shard} COMMAND conformance_${platform} --gtest_brief=1)
    set_tests_properties(${platform}_${shard} PROPERTIES
      ENVIRONMENT "GTEST_TOTAL_SHARDS=4;GTEST_SHARD_INDEX=${shard}")
  endforeach()
  add_library(bridge_${platform} MODULE harness/bridge.cpp harness/platform_${platform}.cpp)
  target_link_libraries(bridge_${platform} subtexel_harness ${library})
endfunction()

subtexel_add_platform(real subtexel)
if(NOT SUBTEXEL_DEVELOP)
  return()
endif()

add_executable(docs_examples docs/examples.cpp)
target_link_libraries(docs_examples PRIVATE subtexel::io subtexel_flags)

# The library once more, with its kernels built by the host compiler for an emulated GPU.
subtexel_require(Boost CONFIG COMPONENTS context)
set_source_files_properties(${SUBTEXEL_KERNELS} PROPERTIES LANGUAGE CXX)
add_library(subtexel_emulated STATIC
  $<TARGET_OBJECTS:subtexel_host> ${SUBTEXEL_KERNELS}
  emulator/allocations.cpp emulator/block.cpp emulator/builtins.cpp emulator/runtime.cpp
  emulator/texture_unit.cpp)
target_compile_definitions(subtexel_emulated PRIVATE SUBTEXEL_EMULATED)
target_compile_options(subtexel_emulated PRIVATE -O1 -fno-strict-aliasing)
target_link_libraries(subtexel_emulated
  PUBLIC subtexel_testing PRIVATE Boost::context hwy::hwy Threads::Threads)

subtexel_add_platform(emulated subtexel_emulated emulator/emulator_test.cpp)
