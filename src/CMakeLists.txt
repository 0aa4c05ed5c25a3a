# The library is three parts: host code, GPU kernels, and a GPU runtime. The tests link the first
# with an emulator's build of the other two.
add_library(subtexel_internal INTERFACE)
target_include_directories(subtexel_internal INTERFACE . ../include)
target_link_libraries(subtexel_internal INTERFACE subtexel_flags fmt::fmt)

add_library(subtexel_host OBJECT
  ops/camera.cpp ops/cameras/checks.cpp engines/stereo/cpu/reproject.cpp ops/cameras/lens.cpp
  ops/cameras/rectification.cpp ops/rig.cpp
  base/batch.cpp base/checks.cpp runtime/context.cpp base/fork.cpp
  runtime/image.cpp runtime/info.cpp base/names.cpp runtime/plan_cache.cpp base/cpu/rows.cpp call/runs.cpp
  runtime/scratch.cpp runtime/thread_pool.cpp base/view.cpp
  engines/gather/plan.cpp call/matrix.cpp call/points.cpp ops/sample.cpp call/sampling.cpp
  ops/warp.cpp engines/gather/cpu/band.cpp engines/gather/gpu/tiling.cpp engines/gather/gpu/texture.cpp
  base/simd/current_target.cpp base/simd/target.cpp
  ops/convert.cpp base/cpu/convert_band.cpp base/cpu/load_band.cpp engines/pointwise/cpu/encode.cpp
  engines/pointwise/plan.cpp call/formats.cpp ops/frame.cpp call/transfer.cpp
  ops/apply_lut.cpp engines/lut/cpu/kernels.cpp ops/lut.cpp engines/lut/tables.cpp
  engines/separable/plan.cpp engines/separable/exact_weights.cpp engines/separable/filters.cpp engines/separable/gaussian.cpp
  call/geometry.cpp ops/preprocess.cpp engines/separable/recipe.cpp ops/resize.cpp
  engines/separable/weights.cpp
  base/cpu/store_band.cpp engines/separable/cpu/fixed.cpp engines/separable/cpu/float.cpp engines/separable/cpu/nearest.cpp
  engines/separable/cpu/opencv_linear.cpp engines/separable/cpu/pair_weights.cpp engines/separable/cpu/strips.cpp
  engines/separable/gpu/float_plan.cpp engines/separable/gpu/general_plan.cpp engines/separable/gpu/lists.cpp
  engines/separable/gpu/tensor_plan.cpp
  ops/blur.cpp call/filter_checks.cpp ops/correlate.cpp call/filtering.cpp
  ops/integral.cpp ops/rank.cpp ops/sobel.cpp
  engines/stencil/cpu/alpha.cpp engines/stencil/cpu/any_median.cpp engines/stencil/cpu/integer_box.cpp
  engines/stencil/cpu/integral.cpp engines/stencil/cpu/linear.cpp engines/stencil/cpu/reduce.cpp
  engines/stencil/cpu/small_median.cpp engines/stencil/cpu/sobel.cpp engines/stencil/gpu/tiling.cpp
  engines/stereo/checks.cpp engines/stereo/cost_volume.cpp ops/stereo.cpp engines/stereo/plan.cpp engines/stereo/workspace.cpp
  engines/stereo/cpu/blocks.cpp engines/stereo/cpu/costs.cpp engines/stereo/cpu/paths.cpp engines/stereo/cpu/prepare.cpp
  engines/stereo/cpu/refine.cpp)
target_link_libraries(subtexel_host PUBLIC subtexel_internal hwy::hwy Threads::Threads)
# Below AVX2, Highway has no fused multiply-add, so its emulated vectors serve as the portable path.
target_compile_definitions(subtexel_host PRIVATE
  SUBTEXEL_VERSION="${PROJECT_VERSION}" HWY_BROKEN_EMU128=0
  "HWY_DISABLED_TARGETS=~(HWY_AVX3|HWY_AVX2|HWY_NEON|HWY_EMU128|HWY_SCALAR)")
# g++ before 12.3 vectorises the emulated MulHigh wrongly.
set_source_files_properties(engines/separable/cpu/opencv_linear.cpp PROPERTIES
  COMPILE_OPTIONS -fno-tree-vectorize)
# Unrolled, inlined and instrumented, each of these takes clang over 10 minutes.
if(SUBTEXEL_SANITIZE)
  set_source_files_properties(engines/gather/cpu/band.cpp engines/stencil/cpu/small_median.cpp PROPERTIES
    COMPILE_OPTIONS "-O0;-Dalways_inline=;-Dflatten=")
endif()

set(kernels
  engines/stereo/gpu/reproject.cu
  engines/gather/gpu/direct.cu engines/gather/gpu/general.cu
  engines/pointwise/gpu/convert.cu engines/pointwise/gpu/decode.cu engines/pointwise/gpu/encode.cu engines/pointwise/gpu/fill.cu
  engines/lut/gpu/curves.cu engines/lut/gpu/lattice.cu
  engines/separable/gpu/fixed.cu engines/separable/gpu/float_kernel.cu engines/separable/gpu/general_float.cu
  engines/separable/gpu/list_weights.cu engines/separable/gpu/nearest.cu engines/separable/gpu/opencv_linear.cu
  engines/separable/gpu/padding.cu  engines/separable/gpu/tensor_kernel.cu
  engines/stencil/gpu/alpha.cu engines/stencil/gpu/any_median.cu engines/stencil/gpu/correlate.cu engines/stencil/gpu/integral.cu
  engines/stencil/gpu/linear.cu engines/stencil/gpu/reduce.cu engines/stencil/gpu/small_gaussian.cu
  engines/stencil/gpu/small_median.cu engines/stencil/gpu/sobel.cu engines/stencil/gpu/weights.cu
  engines/stereo/gpu/blocks.cu engines/stereo/gpu/costs.cu engines/stereo/gpu/paths.cu engines/stereo/gpu/prepare.cu
  engines/stereo/gpu/refine.cu)
list(TRANSFORM kernels PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(SUBTEXEL_KERNELS ${kernels} PARENT_SCOPE)

add_library(subtexel STATIC $<TARGET_OBJECTS:subtexel_host> ${kernels})
add_library(subtexel::subtexel ALIAS subtexel)
target_include_directories(subtexel
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/../include>)
target_compile_features(subtexel INTERFACE cxx_std_20)
target_link_libraries(subtexel
  PRIVATE $<BUILD_INTERFACE:subtexel_internal> fmt::fmt hwy::hwy Threads::Threads)
if(SUBTEXEL_HAS_CUDA)
  target_sources(subtexel PRIVATE gpu/cuda_devices.cpp gpu/cuda_queue.cpp gpu/cuda_textures.cpp)
  target_link_libraries(subtexel PRIVATE CUDA::cudart_static)
else()
  # The host compiler sees the launches, and leaves the kernels' bodies out.
  target_sources(subtexel PRIVATE gpu/queue_absent.cpp)
  set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX)
endif()
