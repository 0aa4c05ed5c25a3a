# The library is three parts: host code, GPU kernels, and a GPU runtime. The tests link the first
# with an emulator's build of the other two.
add_library(subtexel_internal INTERFACE)
target_include_directories(subtexel_internal INTERFACE . ../include)
target_link_libraries(subtexel_internal INTERFACE subtexel_flags fmt::fmt)

add_library(subtexel_host OBJECT
  camera/camera.cpp camera/checks.cpp camera/cpu_reproject.cpp camera/lens.cpp
  camera/rectification.cpp camera/rig.cpp
  core/batch.cpp core/checks.cpp core/context.cpp core/fork.cpp
  core/image.cpp core/info.cpp core/names.cpp core/plan_cache.cpp core/rows.cpp core/runs.cpp
  core/temporary.cpp core/thread_pool.cpp core/view.cpp
  gather/engine.cpp gather/matrix.cpp gather/points.cpp gather/sample.cpp gather/setup.cpp
  gather/warp.cpp gather/cpu/band.cpp gather/gpu/plan.cpp gather/gpu/texture.cpp
  simd/current_target.cpp simd/target.cpp
  pointwise/convert.cpp pointwise/cpu_convert.cpp pointwise/cpu_decode.cpp pointwise/cpu_encode.cpp
  pointwise/engine.cpp pointwise/formats.cpp pointwise/frames.cpp pointwise/transfer.cpp
  lut/apply.cpp lut/cpu_kernels.cpp lut/lut.cpp lut/plan.cpp
  separable/engine.cpp separable/exact_weights.cpp separable/filters.cpp separable/gaussian.cpp
  separable/geometry.cpp separable/preprocess.cpp separable/recipe.cpp separable/resize.cpp
  separable/weights.cpp
  separable/cpu/finish.cpp separable/cpu/fixed.cpp separable/cpu/float.cpp separable/cpu/nearest.cpp
  separable/cpu/opencv_linear.cpp separable/cpu/pair_weights.cpp separable/cpu/routes.cpp
  separable/gpu/float_plan.cpp separable/gpu/general_plan.cpp separable/gpu/routes.cpp
  separable/gpu/tensor_plan.cpp
  stencil/blur.cpp stencil/checks.cpp stencil/correlate.cpp stencil/engine.cpp
  stencil/integral.cpp stencil/rank.cpp stencil/sobel.cpp
  stencil/cpu/alpha.cpp stencil/cpu/any_median.cpp stencil/cpu/integer_box.cpp
  stencil/cpu/integral.cpp stencil/cpu/linear.cpp stencil/cpu/reduce.cpp
  stencil/cpu/small_median.cpp stencil/cpu/sobel.cpp stencil/gpu/tile_plan.cpp
  stereo/checks.cpp stereo/cost_volume.cpp stereo/match.cpp stereo/matcher.cpp stereo/workspace.cpp
  stereo/cpu/blocks.cpp stereo/cpu/costs.cpp stereo/cpu/paths.cpp stereo/cpu/prepare.cpp
  stereo/cpu/refine.cpp)
target_link_libraries(subtexel_host PUBLIC subtexel_internal hwy::hwy Threads::Threads)
# Below AVX2, Highway has no fused multiply-add, so its emulated vectors serve as the portable path.
target_compile_definitions(subtexel_host PRIVATE
  SUBTEXEL_VERSION="${PROJECT_VERSION}" HWY_BROKEN_EMU128=0
  "HWY_DISABLED_TARGETS=~(HWY_AVX3|HWY_AVX2|HWY_NEON|HWY_EMU128|HWY_SCALAR)")
# g++ before 12.3 vectorises the emulated MulHigh wrongly.
set_source_files_properties(separable/cpu/opencv_linear.cpp PROPERTIES
  COMPILE_OPTIONS -fno-tree-vectorize)
# Unrolled, inlined and instrumented, each of these takes clang over 10 minutes.
if(SUBTEXEL_SANITIZE)
  set_source_files_properties(gather/cpu/band.cpp stencil/cpu/small_median.cpp PROPERTIES
    COMPILE_OPTIONS "-O0;-Dalways_inline=;-Dflatten=")
endif()

set(kernels
  camera/gpu_reproject.cu
  gather/gpu/direct.cu gather/gpu/general.cu
  pointwise/gpu_convert.cu pointwise/gpu_decode.cu pointwise/gpu_encode.cu pointwise/gpu_fill.cu
  lut/gpu_curves.cu lut/gpu_lattice.cu
  separable/gpu/fixed.cu separable/gpu/float_kernel.cu separable/gpu/general_float.cu
  separable/gpu/list_weights.cu separable/gpu/nearest.cu separable/gpu/opencv_linear.cu
  separable/gpu/padding.cu  separable/gpu/tensor_kernel.cu
  stencil/gpu/alpha.cu stencil/gpu/any_median.cu stencil/gpu/correlate.cu stencil/gpu/integral.cu
  stencil/gpu/linear.cu stencil/gpu/reduce.cu stencil/gpu/small_gaussian.cu
  stencil/gpu/small_median.cu stencil/gpu/sobel.cu stencil/gpu/weights.cu
  stereo/gpu/blocks.cu stereo/gpu/costs.cu stereo/gpu/paths.cu stereo/gpu/prepare.cu
  stereo/gpu/refine.cu)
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
  target_sources(subtexel PRIVATE gpu/runtime_absent.cpp)
  set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX)
endif()
