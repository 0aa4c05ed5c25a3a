# Flags for all of the project's own code. Users of the library get none of them.
add_library(subtexel_flags INTERFACE)

# Results are defined operation by operation, so no compiler may fuse a * b + c unasked. Without
# errno and traps, g++ vectorises the sRGB curve; neither changes a value.
set(host_flags -ffp-contract=off -fno-math-errno -fno-trapping-math)
# CMake 3.25 cannot ask nvcc for C++20.
set(cuda_flags -std=c++20 --fmad=false -Xcompiler=-ffp-contract=off)
if(SUBTEXEL_DEVELOP)
  list(APPEND host_flags -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror)
  list(APPEND cuda_flags -Werror=all-warnings -lineinfo)
endif()
if(SUBTEXEL_FUZZ)
  set(SUBTEXEL_SANITIZE address,undefined)
endif()
if(SUBTEXEL_SANITIZE)
  set(sanitizers -fsanitize=${SUBTEXEL_SANITIZE})
  list(APPEND host_flags ${sanitizers} -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
  target_link_options(subtexel_flags INTERFACE ${sanitizers})
endif()
target_compile_options(subtexel_flags INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:${host_flags}>" "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
