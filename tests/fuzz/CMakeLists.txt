# Each harness is linked with libFuzzer for run.py, or with a plain main() for check.py.
if(SUBTEXEL_FUZZ)
  # The parsers are in the file library, but for the JPEG markers. The rest only has to be quick to compile.
  target_compile_options(subtexel_host PRIVATE -O0 -DHWY_COMPILE_ONLY_STATIC)
  target_compile_options(subtexel_io_objects PRIVATE -fsanitize=fuzzer-no-link)
  set_source_files_properties(${PROJECT_SOURCE_DIR}/src/engines/jpeg/cpu/markers.cpp
    TARGET_DIRECTORY subtexel_host PROPERTIES COMPILE_OPTIONS -fsanitize=fuzzer-no-link)
  add_custom_target(fuzzers)
endif()
add_custom_target(parser_checks)

foreach(name calibration cube heif_boxes image jpeg_markers tiff_exif)
  add_executable(check_${name} EXCLUDE_FROM_ALL ${name}.cpp check_main.cpp)
  target_link_libraries(check_${name} PRIVATE subtexel::io subtexel_internal)
  add_dependencies(parser_checks check_${name})
  if(SUBTEXEL_FUZZ)
    add_executable(fuzz_${name} ${name}.cpp)
    target_link_libraries(fuzz_${name} PRIVATE subtexel::io subtexel_internal)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz_${name})
  endif()
endforeach()
