# The Fortran add-ons. src/CMakeLists.txt includes this, and paths are relative to that folder.

set(CMAKE_Fortran_MODULE_DIRECTORY "${PROJECT_BINARY_DIR}/fortran")
include("${PROJECT_SOURCE_DIR}/cmake/fortran_declarations.cmake")
vtkp_fortran_constants("${declarations}" constants.inc)
foreach(file ../include/vtkpress/mpi.h fortran/text.c mpi_fortran/communicators.c)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} more)
  string(APPEND declarations "${more}")
endforeach()
foreach(source fortran/arrays fortran/composites fortran/contexts fortran/datasets fortran/reading
        fortran/writing mpi_fortran/vtkpress_mpi)
  vtkp_fortran_interfaces("${declarations}" "${CMAKE_CURRENT_SOURCE_DIR}/${source}.f90")
endforeach()

vtkp_add_on(fortran NEEDS static)
# After the C compiler's own headers, since the folder also has GCC's stddef.h.
vtkp_compile_options(vtkpress_fortran C "-idirafter${vtkp_fortran_headers}")
# Threads may share a procedure, and C defines one by its usual name.
vtkp_compile_options(vtkpress_fortran Fortran -frecursive -funderscoring -fno-second-underscore)
target_include_directories(vtkpress_fortran PRIVATE "${CMAKE_CURRENT_BINARY_DIR}" PUBLIC
                           "$<BUILD_INTERFACE:${CMAKE_Fortran_MODULE_DIRECTORY}>"
                           "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/vtkpress/fortran>")
if(VTKP_HAVE_MPI)
  vtkp_add_on(mpi_fortran NEEDS fortran mpi)
  target_include_directories(vtkpress_mpi_fortran PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
endif()
