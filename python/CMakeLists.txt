find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NB_SUPPRESS_WARNINGS NOMINSIZE NOSTRIP
  native/arguments.cpp native/arrays.cpp native/axes.cpp native/cameras.cpp native/convert.cpp
  native/files.cpp native/filters.cpp native/lut.cpp native/module.cpp native/preprocess.cpp
  native/resize.cpp native/sampling.cpp native/stereo.cpp native/tensors.cpp native/work.cpp)
target_link_libraries(_native PRIVATE subtexel::io subtexel_flags fmt::fmt)
# Other modules in the process bring CUDA runtimes of their own.
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)

# The module is imported alone, since the package around it needs NumPy and a build may lack that.
set(package ${CMAKE_CURRENT_BINARY_DIR}/subtexel)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
nanobind_add_stub(_native_stub
  MODULE _native OUTPUT ${package}/_native.pyi PYTHON_PATH ${package} DEPENDS _native)

if(SKBUILD)
  install(TARGETS _native DESTINATION subtexel)
  install(FILES ${package}/_native.pyi DESTINATION subtexel)
  return()
endif()

# <build>/python is then a complete package, for PYTHONPATH and for mypy.
file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS subtexel/*.py subtexel/_libraries)
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  file(RELATIVE_PATH original ${package} ${module})
  file(CREATE_LINK ${original} ${package}/${name} SYMBOLIC)
endforeach()
