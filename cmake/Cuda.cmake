# Sets SUBTEXEL_HAS_CUDA, and enables the language if it is on.
set(SUBTEXEL_HAS_CUDA OFF)
if(SUBTEXEL_CUDA)
  # NVIDIA's installers do not put nvcc on the PATH.
  find_program(SUBTEXEL_NVCC nvcc PATHS /usr/local/cuda/bin)
  if(SUBTEXEL_NVCC AND NOT DEFINED ENV{CUDACXX})
    set(ENV{CUDACXX} ${SUBTEXEL_NVCC})
  endif()
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(NOT SUBTEXEL_CUDA OR NOT CMAKE_CUDA_COMPILER)
  message(STATUS "subtexel: building without CUDA")
  return()
endif()

# The default is Hopper, and PTX that a driver can compile for all others.
set(SUBTEXEL_FALLBACK_GPUS "75-virtual;90" CACHE STRING "Architectures for a machine without a GPU")
if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                  OUTPUT_VARIABLE capabilities ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" capabilities "${capabilities}")
  list(TRANSFORM capabilities REPLACE "\\." "")
  list(FILTER capabilities INCLUDE REGEX "^(75|[89].|1..)$")
  list(REMOVE_DUPLICATES capabilities)
  if(NOT capabilities)
    set(capabilities ${SUBTEXEL_FALLBACK_GPUS})
  endif()
  set(CMAKE_CUDA_ARCHITECTURES "${capabilities}" CACHE STRING "GPU architectures")
endif()

enable_language(CUDA)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12)
  message(FATAL_ERROR "subtexel needs nvcc 12 or later, not ${CMAKE_CUDA_COMPILER_VERSION}. "
                      "Install it, or pass -DSUBTEXEL_CUDA=OFF to build for the CPU alone.")
endif()
find_package(CUDAToolkit REQUIRED)
set(SUBTEXEL_HAS_CUDA ON)
message(STATUS "subtexel: building CUDA kernels for ${CMAKE_CUDA_ARCHITECTURES}")
