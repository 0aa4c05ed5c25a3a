# The parsers are in the file library. The rest only has to be quick to compile.
target_compile_options(subtexel_host PRIVATE -O0 -DHWY_COMPILE_ONLY_STATIC)
target_compile_options(subtexel PRIVATE -O0)
target_compile_options(subtexel_io PRIVATE -fsanitize=fuzzer-no-link)

add_custom_target(fuzzers)
foreach(name calibration cube image tiff_exif)
  add_executable(fuzz_${name} ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE subtexel::io subtexel_internal)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endforeach()
