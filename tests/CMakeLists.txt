subtexel_require(GTest CONFIG)

add_library(subtexel_testing INTERFACE)
target_include_directories(subtexel_testing INTERFACE .)
target_link_libraries(subtexel_testing INTERFACE subtexel_internal)

add_library(subtexel_harness OBJECT harness/backend.cpp harness/pixels.cpp harness/placed.cpp)
target_link_libraries(subtexel_harness PUBLIC subtexel_testing)

file(GLOB conformance_sources CONFIGURE_DEPENDS cpp/*_test.cpp)
add_library(subtexel_conformance OBJECT ${conformance_sources})
target_compile_options(subtexel_conformance PRIVATE -O0)
if(SUBTEXEL_QUICK_SANITIZE)
  set_source_files_properties(${conformance_sources} PROPERTIES COMPILE_FLAGS -fno-sanitize=undefined)
endif()
set_source_files_properties(cpp/match_stages_test.cpp
  PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
subtexel_precompile(subtexel_conformance gmock/gmock.h random)
target_link_libraries(subtexel_conformance PUBLIC subtexel_testing GTest::gmock_main)

# Those that need the file library make their JPEGs with libjpeg.
if(SUBTEXEL_IO)
  subtexel_require(JPEG)
  file(GLOB file_sources CONFIGURE_DEPENDS files/*.cpp)
  target_sources(subtexel_conformance PRIVATE ${file_sources})
  target_link_libraries(subtexel_conformance PUBLIC JPEG::JPEG)
  set(file_library subtexel_io_objects)
endif()

# The same tests, and a bridge for pytest, against each of the two libraries.
function(subtexel_add_platform platform library shards)
  add_executable(conformance_${platform} ${ARGN})
  target_link_libraries(conformance_${platform}
    subtexel_conformance subtexel_harness platform_${platform} ${file_library} ${library})
  foreach(shard RANGE 1 ${shards})
    math(EXPR index "${shard} - 1")
    add_test(NAME ${platform}_${shard} COMMAND conformance_${platform} --gtest_brief=1)
    set_tests_properties(${platform}_${shard} PROPERTIES
      ENVIRONMENT "GTEST_TOTAL_SHARDS=${shards};GTEST_SHARD_INDEX=${index}")
  endforeach()
  add_library(bridge_${platform} MODULE harness/bridge.cpp)
  target_link_libraries(bridge_${platform} subtexel_harness platform_${platform} ${library})
endfunction()

add_library(platform_real OBJECT harness/platform_real.cpp)
target_link_libraries(platform_real PUBLIC subtexel_testing)
if(SUBTEXEL_HAS_CUDA)
  target_sources(platform_real PRIVATE harness/streams_cuda.cpp)
  target_link_libraries(platform_real PRIVATE CUDA::toolkit)
else()
  target_sources(platform_real PRIVATE harness/streams_absent.cpp)
endif()
subtexel_add_platform(real subtexel 6)
if(NOT SUBTEXEL_DEVELOP)
  return()
endif()

add_subdirectory(cli)
add_subdirectory(opencv)
add_subdirectory(released)

add_executable(docs_examples docs/examples.cpp)
target_link_libraries(docs_examples PRIVATE subtexel::io subtexel_flags opencv_for_tests)

# The library once more, with its kernels built by the host compiler for an emulated GPU.
subtexel_require(Boost CONFIG COMPONENTS context)
set_source_files_properties(${SUBTEXEL_KERNELS} PROPERTIES LANGUAGE CXX)
add_library(emulated_kernels OBJECT ${SUBTEXEL_KERNELS}
  emulator/allocations.cpp emulator/block.cpp emulator/builtins.cpp emulator/texture_unit.cpp)
target_compile_options(emulated_kernels PRIVATE -O1 -fno-strict-aliasing)
target_compile_definitions(emulated_kernels PRIVATE SUBTEXEL_EMULATED)
subtexel_precompile(emulated_kernels)
target_link_libraries(emulated_kernels PUBLIC subtexel_testing Boost::context)

# subtexel_add_emulated(NAME SOURCES...): that library, with these sources as its gpu/queue.hpp.
function(subtexel_add_emulated name)
  add_library(${name} STATIC $<TARGET_OBJECTS:subtexel_host> ${ARGN})
  target_compile_options(${name} PRIVATE -O1)
  target_compile_definitions(${name} PRIVATE SUBTEXEL_EMULATED)
  target_link_libraries(${name}
    PUBLIC subtexel_testing PRIVATE emulated_kernels hwy::hwy Threads::Threads)
endfunction()

subtexel_add_emulated(subtexel_emulated emulator/queue.cpp emulator/streams.cpp)
add_library(platform_emulated OBJECT harness/platform_emulated.cpp)
target_link_libraries(platform_emulated PUBLIC subtexel_testing)
subtexel_add_platform(emulated subtexel_emulated 9 emulator/emulator_test.cpp)
add_executable(subtexel_on_emulator ../cli/main.cpp)
target_link_libraries(subtexel_on_emulator subtexel_cli_objects subtexel_io_objects subtexel_emulated)

if(SUBTEXEL_HAS_CUDA)
  subtexel_add_emulated(subtexel_on_mock mock_cuda/runtime.cpp $<TARGET_OBJECTS:subtexel_cuda_queue>)
  target_include_directories(subtexel_on_mock SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
  add_executable(mock_cuda_test mock_cuda/runtime_test.cpp harness/pixels.cpp)
  target_compile_options(mock_cuda_test PRIVATE -O0)
  target_link_libraries(mock_cuda_test subtexel_on_mock GTest::gmock_main)
  add_test(NAME mock_cuda COMMAND mock_cuda_test --gtest_brief=1)
endif()

if(SUBTEXEL_HAS_CUDA)
  add_subdirectory(other_gpus)
endif()
add_test(NAME architectures
  COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/architectures.cmake)
