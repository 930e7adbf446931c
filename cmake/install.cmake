include(CMakePackageConfigHelpers)
set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/vtkpress")

install(TARGETS ${vtkp_targets} EXPORT vtkpress)
list(TRANSFORM vtkp_headers PREPEND include/vtkpress/)
install(FILES ${vtkp_headers} DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/vtkpress")
install(FILES LICENSE README.md DESTINATION "${CMAKE_INSTALL_DATAROOTDIR}/doc/vtkpress")

install(EXPORT vtkpress NAMESPACE vtkpress:: FILE vtkpress-targets.cmake
        DESTINATION "${package_folder}")
configure_file(cmake/vtkpress-config.cmake.in vtkpress-config.cmake @ONLY)
write_basic_package_version_file(vtkpress-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/vtkpress-config.cmake"
              "${PROJECT_BINARY_DIR}/vtkpress-config-version.cmake" DESTINATION "${package_folder}")

# The paths are relative to the .pc file, so that they hold for any `cmake --install --prefix`.
file(RELATIVE_PATH pc_to_include "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig"
     "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
set(pc_private)
foreach(library IN LISTS vtkp_libraries)
  get_filename_component(folder "${library}" DIRECTORY)
  get_filename_component(name "${library}" NAME_WE)
  string(REGEX REPLACE "^lib" "" name "${name}")
  if(folder AND NOT folder IN_LIST CMAKE_C_IMPLICIT_LINK_DIRECTORIES)
    string(APPEND pc_private " -L${folder}")
  endif()
  string(APPEND pc_private " -l${name}")
endforeach()
configure_file(cmake/vtkpress.pc.in vtkpress.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/vtkpress.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
