function(subtexel_fail_without name)
  message(FATAL_ERROR "subtexel needs ${name}. On Debian or Ubuntu, `make packages` installs it; "
                      "scripts/packages.txt lists all that is needed.")
endfunction()

# find_package(), with the remedy in its error.
macro(subtexel_require package)
  find_package(${package} ${ARGN})
  if(NOT ${package}_FOUND)
    subtexel_fail_without(${package})
  endif()
endmacro()

# The same for pkg-config. The target is PkgConfig::<name>.
macro(subtexel_require_modules name)
  pkg_check_modules(${name} IMPORTED_TARGET ${ARGN})
  if(NOT ${name}_FOUND)
    subtexel_fail_without("the module that is reported missing above")
  endif()
endmacro()

subtexel_require(Threads)
subtexel_require(fmt CONFIG)
subtexel_require(hwy CONFIG)
if(hwy_VERSION VERSION_LESS 1.0.3)
  message(FATAL_ERROR "subtexel needs Highway 1.0.3 or later (Debian 12, Ubuntu 24.04), not "
                      "${hwy_VERSION}.")
endif()
