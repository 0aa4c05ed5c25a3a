# Each release's folder holds a program that sees only the public headers, as a user's would.
foreach(release 8f897d2 0.2.0)
  file(GLOB sources CONFIGURE_DEPENDS ${release}/*.cpp)
  add_executable(released_${release} ${sources})
  target_compile_options(released_${release} PRIVATE -O0)
  target_link_libraries(released_${release} PRIVATE subtexel::io subtexel_flags)
  add_test(NAME released_${release} COMMAND released_${release})
endforeach()
