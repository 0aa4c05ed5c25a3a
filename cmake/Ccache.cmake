# Compiles through ccache where that is installed, with nvcc too. Paths count from the checkout, so
# that a second checkout finds the first one's objects. The sloppiness is what ccache needs to take
# precompiled headers, and files that a checkout has only just written.
find_program(SUBTEXEL_CCACHE ccache)
if(SUBTEXEL_CCACHE AND PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER
    env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1
    CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
    ${SUBTEXEL_CCACHE})
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
endif()
