# The library is three parts: host code, GPU kernels, and an implementation of gpu/queue.hpp. The
# tests link the first with an emulator's build of the other two.
add_library(subtexel_internal INTERFACE)
target_include_directories(subtexel_internal INTERFACE . ../include)
target_link_libraries(subtexel_internal INTERFACE subtexel_flags fmt::fmt)

file(GLOB_RECURSE host_sources CONFIGURE_DEPENDS
  base/*.cpp runtime/*.cpp engines/*.cpp call/*.cpp ops/*.cpp)
file(GLOB_RECURSE kernels CONFIGURE_DEPENDS engines/*.cu)
file(GLOB cuda_sources CONFIGURE_DEPENDS gpu/cuda_*.cpp)
set(SUBTEXEL_KERNELS ${kernels} PARENT_SCOPE)

# Where the kernels are not optimised, most of the time goes into parsing the standard headers. So
# those builds take one file for each engine, which includes all of its kernels.
file(GLOB engines RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/engines engines/*)
foreach(engine IN LISTS engines)
  set(includes ${kernels})
  list(FILTER includes INCLUDE REGEX "/engines/${engine}/gpu/")
  list(TRANSFORM includes REPLACE "^.*/src/(engines/.*)$" "#include \"\\1\"\n")
  string(JOIN "" text ${includes})
  file(CONFIGURE OUTPUT ${engine}.cu CONTENT "${text}")
  list(APPEND kernels_by_engine ${CMAKE_CURRENT_BINARY_DIR}/${engine}.cu)
endforeach()
set(SUBTEXEL_KERNELS_BY_ENGINE ${kernels_by_engine} PARENT_SCOPE)

add_library(subtexel_host OBJECT ${host_sources})
target_link_libraries(subtexel_host PUBLIC subtexel_internal hwy::hwy Threads::Threads)
subtexel_precompile(subtexel_host fmt/format.h)
# Below AVX2, Highway has no fused multiply-add, so its emulated vectors serve as the portable path.
set(targets "HWY_AVX2|HWY_NEON|HWY_EMU128|HWY_SCALAR")
if(NOT SUBTEXEL_QUICK_SANITIZE)
  string(APPEND targets "|HWY_AVX3")
endif()
target_compile_definitions(subtexel_host PRIVATE
  HWY_BROKEN_EMU128=0 "HWY_DISABLED_TARGETS=~(${targets})")
set_source_files_properties(runtime/info.cpp PROPERTIES
  COMPILE_DEFINITIONS SUBTEXEL_VERSION_TEXT="${PROJECT_VERSION}")
# g++ before 12.3 vectorises the emulated MulHigh wrongly.
set_source_files_properties(engines/separable/cpu/opencv_linear.cpp PROPERTIES
  COMPILE_OPTIONS -fno-tree-vectorize)
# UBSan more than doubles the time that the vector kernels take to compile, and to run.
if(SUBTEXEL_QUICK_SANITIZE)
  file(GLOB cpu_kernels CONFIGURE_DEPENDS base/cpu/*.cpp engines/*/cpu/*.cpp)
  set_source_files_properties(${cpu_kernels} PROPERTIES COMPILE_FLAGS -fno-sanitize=undefined)
endif()
# Unrolled, inlined and instrumented, each of these takes clang over 10 minutes.
if(SUBTEXEL_SANITIZE)
  set_source_files_properties(engines/gather/cpu/band.cpp engines/stencil/cpu/small_median.cpp
    PROPERTIES COMPILE_OPTIONS "-O0;-Dalways_inline=;-Dflatten=" SKIP_PRECOMPILE_HEADERS ON)
endif()

add_library(subtexel STATIC $<TARGET_OBJECTS:subtexel_host>)
add_library(subtexel::subtexel ALIAS subtexel)
target_include_directories(subtexel
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/../include>)
target_compile_features(subtexel INTERFACE cxx_std_20)
target_link_libraries(subtexel
  PRIVATE $<BUILD_INTERFACE:subtexel_internal> fmt::fmt hwy::hwy Threads::Threads)
if(SUBTEXEL_HAS_CUDA)
  add_library(subtexel_cuda_queue OBJECT ${cuda_sources})
  target_link_libraries(subtexel_cuda_queue PUBLIC subtexel_internal CUDA::toolkit)
  target_sources(subtexel PRIVATE ${kernels} $<TARGET_OBJECTS:subtexel_cuda_queue>)
  target_link_libraries(subtexel PRIVATE CUDA::cudart_static)
else()
  # The host compiler sees the launches, and leaves the kernels' bodies out. None of that can run.
  target_sources(subtexel PRIVATE ${kernels_by_engine} gpu/queue_absent.cpp)
  set_source_files_properties(${kernels_by_engine} PROPERTIES LANGUAGE CXX)
  target_compile_options(subtexel PRIVATE -O0)
  subtexel_precompile(subtexel)
endif()
