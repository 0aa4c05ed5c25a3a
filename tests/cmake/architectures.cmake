# Run with `cmake -P`.
cmake_minimum_required(VERSION 3.22)
include(${CMAKE_CURRENT_LIST_DIR}/../../cmake/Architectures.cmake)

function(expect capabilities known expected)
  subtexel_architectures(actual "${capabilities}" "${known}")
  if(NOT actual STREQUAL expected)
    message(FATAL_ERROR "GPUs ${capabilities} get '${actual}', not '${expected}'.")
  endif()
endfunction()

set(nvcc_12_0 50 70 75 80 86 87 89 90)
expect("86;75;86" "${nvcc_12_0}" "86;75")
expect("120" "${nvcc_12_0}" "90-virtual")
expect("130;90" "75;100;121;90;120" "121-virtual;90")
expect("70" "${nvcc_12_0}" "")
