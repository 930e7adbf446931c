# The Fortran add-ons. src/CMakeLists.txt includes this, and paths are relative to that folder.

set(CMAKE_Fortran_MODULE_DIRECTORY "${PROJECT_BINARY_DIR}/fortran")
include("${PROJECT_SOURCE_DIR}/cmake/fortran_declarations.cmake")
vtkp_fortran_constants("${declarations}" constants.inc)
file(GLOB c_sides "${PROJECT_SOURCE_DIR}/include/vtkpress/*.h" *fortran/*.c)
set(declarations)
foreach(file IN LISTS c_sides)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  file(READ "${file}" more)
  string(APPEND declarations "${more}")
endforeach()
file(GLOB fortran_sides *fortran/*.f90)
foreach(source IN LISTS fortran_sides)
  vtkp_fortran_interfaces("${declarations}" "${source}")
endforeach()

macro(vtkp_fortran_add_on name)
  vtkp_add_on(${name} ${ARGN})
  vtkp_compile_options(vtkpress_${name} Fortran ${vtkp_fortran_flags})
  target_include_directories(vtkpress_${name} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
endmacro()

vtkp_fortran_add_on(fortran NEEDS static)
target_include_directories(vtkpress_fortran PUBLIC
                           "$<BUILD_INTERFACE:${CMAKE_Fortran_MODULE_DIRECTORY}>"
                           "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/vtkpress/fortran>")
# Of the folders within, a compiler gets only its own.
file(GLOB own_sources fortran/*.c fortran/*.f90 fortran/${vtkp_fortran_extra}/*)
set_target_properties(vtkpress_fortran PROPERTIES SOURCES "${own_sources}")

if(VTKP_HAVE_MPI)
  file(READ "${PROJECT_SOURCE_DIR}/include/vtkpress/stream.h" stream_declarations)
  vtkp_fortran_constants("${stream_declarations}" stream_constants.inc)
  vtkp_fortran_add_on(mpi_fortran NEEDS fortran mpi)
endif()
if(VTKP_HAVE_HDF5)
  vtkp_fortran_add_on(hdf5_fortran NEEDS fortran hdf5)
endif()
if(VTKP_HAVE_MPI AND VTKP_HAVE_HDF5)
  vtkp_fortran_add_on(mpi_hdf5_fortran NEEDS mpi_fortran hdf5_fortran mpi_hdf5)
endif()
