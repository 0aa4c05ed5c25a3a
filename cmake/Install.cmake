# `cmake --install`: the libraries, their headers, the command, and the package for find_package().
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/subtexel)

# Each library is exported apart, so that a user of the core needs no codec.
function(subtexel_install_library target component)
  install(TARGETS ${target} EXPORT ${component} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(EXPORT ${component} NAMESPACE subtexel:: FILE subtexel-${component}.cmake
          DESTINATION ${package_folder})
endfunction()

subtexel_install_library(subtexel core)
install(DIRECTORY include/subtexel TYPE INCLUDE)
if(SUBTEXEL_IO)
  set_target_properties(subtexel_io PROPERTIES EXPORT_NAME io)
  subtexel_install_library(subtexel_io io)
  install(TARGETS subtexel_cli)
endif()

configure_file(cmake/subtexel-config.cmake.in subtexel-config.cmake @ONLY)
write_basic_package_version_file(subtexel-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/subtexel-config.cmake
              ${PROJECT_BINARY_DIR}/subtexel-config-version.cmake
        DESTINATION ${package_folder})
