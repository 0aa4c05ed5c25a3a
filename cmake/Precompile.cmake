# subtexel_precompile(TARGET [HEADER...]): parses the standard headers, and any given ones, once for
# the whole target. They are more than half of a small file's compile time. Only g++ does this,
# since ccache cannot share clang's precompiled headers between checkouts. clang-tidy reads each
# file without them, and so finds a missing include.
function(subtexel_precompile target)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    return()
  endif()
  set(standard algorithm array atomic cmath cstring functional memory mutex optional span string vector)
  foreach(header IN LISTS standard ARGN)
    target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
  endforeach()
endfunction()
