# Installs the compiled part of the Python package, in the layout of a build folder.

set(libraries shared ${vtkp_shared_add_ons})
list(TRANSFORM libraries APPEND _shared REGEX "mpi|hdf5|particles")
list(TRANSFORM libraries PREPEND vtkpress_)
# A wheel would hold each link from one name of a library to another as a copy.
foreach(property VERSION SOVERSION)
  set_property(TARGET ${libraries} PROPERTY ${property})
endforeach()
# An HDF5 or MPI from conda or a cluster's module is then found without LD_LIBRARY_PATH.
set_property(TARGET ${libraries} ${vtkp_commands} vtkpress_plugin
             PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)

install(TARGETS ${libraries} LIBRARY DESTINATION lib RUNTIME DESTINATION lib
        ARCHIVE EXCLUDE_FROM_ALL)
install(TARGETS vtkpress_plugin DESTINATION lib/hdf5/plugin)
list(FILTER vtkp_commands EXCLUDE REGEX stage) # Python has Stream.forward() instead
install(TARGETS ${vtkp_commands} DESTINATION bin)
