# Compiles the kernels for the GPUs with the tightest limits: sm_75 holds the fewest threads and
# lacks asynchronous copies, and sm_86 holds the fewest blocks among the newer ones. ptxas checks
# each kernel's launch bounds against them. Nothing runs this code, so it is not optimised.
set(CMAKE_CUDA_FLAGS_RELEASE -DNDEBUG)
add_library(other_gpus OBJECT EXCLUDE_FROM_ALL)
set_target_properties(other_gpus PROPERTIES CUDA_ARCHITECTURES "75-real;86-real")
target_link_libraries(other_gpus PRIVATE subtexel_internal)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  target_compile_options(other_gpus PRIVATE --Ofast-compile=max)
endif()

# Most of the time goes into parsing the standard headers, so an engine's kernels share one file.
file(GLOB engines RELATIVE ${PROJECT_SOURCE_DIR}/src/engines ${PROJECT_SOURCE_DIR}/src/engines/*)
foreach(engine IN LISTS engines)
  set(includes ${SUBTEXEL_KERNELS})
  list(FILTER includes INCLUDE REGEX "/engines/${engine}/gpu/")
  list(TRANSFORM includes REPLACE "^.*/src/(engines/.*)$" "#include \"\\1\"\n")
  string(JOIN "" text ${includes})
  file(CONFIGURE OUTPUT ${engine}.cu CONTENT "${text}")
  target_sources(other_gpus PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${engine}.cu)
endforeach()
