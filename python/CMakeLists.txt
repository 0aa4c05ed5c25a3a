find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module
  ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS native/*.cpp)
# STABLE_ABI takes effect in a wheel for Python 3.12 or later.
nanobind_add_module(_native STABLE_ABI NB_SUPPRESS_WARNINGS NOMINSIZE NOSTRIP ${sources})
subtexel_precompile(_native filesystem fmt/format.h)
# The command is in the module for _subtexel_command, which says why.
target_link_libraries(_native PRIVATE subtexel_cli_objects subtexel::io subtexel_internal)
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
file(GLOB modules CONFIGURE_DEPENDS subtexel/*.py subtexel/_libraries subtexel/_pipeline)
foreach(module IN LISTS modules)
  cmake_path(GET module FILENAME name)
  file(RELATIVE_PATH original ${package} ${module})
  file(CREATE_LINK ${original} ${package}/${name} SYMBOLIC)
endforeach()
