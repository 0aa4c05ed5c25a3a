# Compiles the kernels for the GPUs with the tightest limits: sm_75 holds the fewest threads and
# lacks asynchronous copies, and sm_86 holds the fewest blocks among the newer ones. ptxas checks
# each kernel's launch bounds against them. Nothing runs this code, so it is not optimised.
set(CMAKE_CUDA_FLAGS_RELEASE -DNDEBUG)
add_library(other_gpus OBJECT EXCLUDE_FROM_ALL ${SUBTEXEL_KERNELS_BY_ENGINE})
set_target_properties(other_gpus PROPERTIES CUDA_ARCHITECTURES "75-real;86-real")
target_link_libraries(other_gpus PRIVATE subtexel_internal)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  target_compile_options(other_gpus PRIVATE --Ofast-compile=max)
endif()
