# `cmake --install`: the libraries, their headers, the command, the package for find_package(),
# and the modules for pkg-config.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/subtexel)

# Each library is exported apart, so that a user of the core needs no codec.
function(subtexel_install_library target component)
  install(TARGETS ${target} EXPORT ${component} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${component} NAMESPACE subtexel:: FILE subtexel-${component}.cmake
          DESTINATION ${package_folder})
endfunction()

# The libraries are static, so a module lists their dependencies for its users to link.
function(subtexel_install_module name description requires libraries)
  file(RELATIVE_PATH prefix_from_here ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
  configure_file(cmake/subtexel.pc.in ${name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

if(SUBTEXEL_HAS_CUDA)
  set(cuda_runtime "-L${CUDAToolkit_LIBRARY_DIR} -lcudart_static -ldl -lrt")
endif()
subtexel_install_module(subtexel "Fast, exact image operations on GPUs and CPUs" "fmt libhwy"
  "-lsubtexel ${cuda_runtime} -pthread")
subtexel_install_library(subtexel core)
install(DIRECTORY include/subtexel TYPE INCLUDE)
if(SUBTEXEL_IO)
  set_target_properties(subtexel_io PROPERTIES EXPORT_NAME io)
  subtexel_install_library(subtexel_io io)
  string(REPLACE ">=" " >= " codecs "${SUBTEXEL_CODEC_MODULES}")
  subtexel_install_module(subtexel-io "Image files for subtexel"
    "subtexel libjpeg libpng pugixml ${codecs}" "-lsubtexel_io -lgif -ldl")
  install(TARGETS subtexel_cli)
endif()

configure_file(cmake/subtexel-config.cmake.in subtexel-config.cmake @ONLY)
write_basic_package_version_file(subtexel-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/subtexel-config.cmake
              ${PROJECT_BINARY_DIR}/subtexel-config-version.cmake
        DESTINATION ${package_folder})
