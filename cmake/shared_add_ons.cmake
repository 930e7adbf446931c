# The C add-ons as shared libraries, for bindings. src/CMakeLists.txt includes this.
#
# Codecs, kinds and back ends are told apart by their addresses, so a process must have one copy of
# the core. An add-on therefore takes the core's internal symbols from libvtkpress.so, which exports
# them under a version that names this one build. The loader refuses libraries of different builds.

set(archives)
foreach(name static ${vtkp_shared_add_ons})
  list(APPEND archives "$<TARGET_FILE:vtkpress_${name}>")
endforeach()

# Lets a version script say what `shared` exports of `objects`, which also make up `static`.
function(vtkp_limit_exports shared static objects)
  # No script can export a hidden symbol. The option gives the code that hidden ones would get.
  set_target_properties(${objects} PROPERTIES C_VISIBILITY_PRESET default)
  target_compile_options(${objects} PRIVATE -fno-semantic-interposition)
  set(script "${CMAKE_CURRENT_BINARY_DIR}/${shared}.map")
  set(generator "${PROJECT_SOURCE_DIR}/cmake/version_script.cmake")
  add_custom_command(OUTPUT "${script}" DEPENDS ${archives} "${generator}" VERBATIM
                     COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" "-DARCHIVES=${archives}"
                             "-DARCHIVE=$<TARGET_FILE:${static}>" "-DSCRIPT=${script}"
                             "-DHEADERS=${PROJECT_SOURCE_DIR}/include/vtkpress" -P "${generator}")
  target_sources(${shared} PRIVATE "${script}")
  set_target_properties(${shared} PROPERTIES LINK_DEPENDS "${script}")
  target_link_options(${shared} PRIVATE LINKER:-Bsymbolic "-Wl,--version-script=${script}")
endfunction()

vtkp_limit_exports(vtkpress_shared vtkpress_static vtkpress_objects)

foreach(name IN LISTS vtkp_shared_add_ons)
  set(static vtkpress_${name})
  # If it had the archive's name, -lvtkpress_hdf5 would pick it, and add a second core to a program
  # that links the static one.
  vtkp_library(${name}_shared SHARED ${static}_shared ${static})
  vtkp_limit_exports(${static}_shared ${static} ${static})
  get_property(needs TARGET ${static} PROPERTY VTKP_NEEDS)
  get_property(links TARGET ${static} PROPERTY VTKP_LINKS)
  list(TRANSFORM needs REPLACE "(.+)" "vtkpress_\\1_shared")
  list(TRANSFORM needs REPLACE "static_" "")
  target_link_libraries(${static}_shared PUBLIC ${needs} ${links} PRIVATE ${vtkp_libraries})
  target_link_options(${static}_shared PRIVATE LINKER:--as-needed)
  foreach(property INCLUDE_DIRECTORIES SYSTEM_INCLUDE_DIRECTORIES COMPILE_DEFINITIONS)
    get_property(value TARGET ${static} PROPERTY INTERFACE_${property})
    set_property(TARGET ${static}_shared PROPERTY INTERFACE_${property} ${value})
  endforeach()
  # Each finds the others beside it wherever the folder is moved, and its MPI or HDF5 where it was.
  set_target_properties(${static}_shared PROPERTIES BUILD_RPATH_USE_ORIGIN ON
                        INSTALL_RPATH_USE_LINK_PATH ON)
  set_property(TARGET ${static}_shared APPEND PROPERTY INSTALL_RPATH "$ORIGIN")
endforeach()
