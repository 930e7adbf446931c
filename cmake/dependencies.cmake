# Sets vtkp_libraries, vtkp_include_directories and vtkp_definitions.
#
# Libraries are passed on as paths and not as imported targets, so that a project with only C++ or
# Fortran enabled can link the static library without finding OpenMP for C.

find_package(ZLIB REQUIRED)
set(vtkp_libraries ${ZLIB_LIBRARIES} m pthread)
set(vtkp_include_directories ${ZLIB_INCLUDE_DIRS})
set(vtkp_definitions)

# Offers the option VTKP_WITH_<name>, and sets VTKP_HAVE_<name> to 0 or 1.
function(vtkp_choice name found package)
  set(VTKP_WITH_${name} AUTO CACHE STRING "Use ${package}: AUTO (if found), ON or OFF")
  set(have 0)
  if(VTKP_WITH_${name} AND found)
    set(have 1)
  elseif(VTKP_WITH_${name} AND NOT VTKP_WITH_${name} STREQUAL "AUTO")
    message(FATAL_ERROR "VTKP_WITH_${name} is on, but ${package} was not found")
  endif()
  message(STATUS "vtkpress: ${name} ${have} (${package})")
  set(VTKP_HAVE_${name} ${have} PARENT_SCOPE)
endfunction()

function(vtkp_find_library name header library package)
  find_path(VTKP_${name}_INCLUDE_DIR ${header})
  find_library(VTKP_${name}_LIBRARY ${library})
  mark_as_advanced(VTKP_${name}_INCLUDE_DIR VTKP_${name}_LIBRARY)
  set(found OFF)
  if(VTKP_${name}_INCLUDE_DIR AND VTKP_${name}_LIBRARY)
    set(found ON)
  endif()
  vtkp_choice(${name} ${found} ${package})
  set(VTKP_HAVE_${name} ${VTKP_HAVE_${name}} PARENT_SCOPE)
endfunction()

find_package(OpenMP QUIET COMPONENTS C)
vtkp_choice(OPENMP "${OpenMP_C_FOUND}" "OpenMP")
if(VTKP_HAVE_OPENMP)
  list(APPEND vtkp_libraries ${OpenMP_C_LIBRARIES})
  list(APPEND vtkp_include_directories ${OpenMP_C_INCLUDE_DIRS})
  separate_arguments(vtkp_openmp_flags NATIVE_COMMAND "${OpenMP_C_FLAGS}")
endif()

vtkp_find_library(LIBDEFLATE libdeflate.h deflate libdeflate-dev)
vtkp_find_library(LZ4 lz4.h lz4 liblz4-dev)
vtkp_find_library(LZMA lzma.h lzma liblzma-dev)
vtkp_find_library(EXPAT expat.h expat libexpat1-dev)
foreach(library LIBDEFLATE LZ4 LZMA EXPAT)
  list(APPEND vtkp_definitions VTKP_HAVE_${library}=${VTKP_HAVE_${library}})
  if(VTKP_HAVE_${library})
    list(APPEND vtkp_libraries ${VTKP_${library}_LIBRARY})
    list(APPEND vtkp_include_directories ${VTKP_${library}_INCLUDE_DIR})
  endif()
endforeach()

# Searching leaves results in the cache that would steer a parent's own search, and a language must
# be enabled at the top. So a subproject uses MPI, HDF5, Fortran and C++ only if its parent has
# them already, or turns their option on.
function(vtkp_should_look name parent_has result)
  set(${result} ${VTKP_WITH_${name}} PARENT_SCOPE)
  if(NOT DEFINED VTKP_WITH_${name} OR VTKP_WITH_${name} STREQUAL "AUTO")
    set(${result} OFF PARENT_SCOPE)
    if(is_top_level OR parent_has)
      set(${result} ON PARENT_SCOPE)
    endif()
  endif()
endfunction()
vtkp_should_look(MPI "${MPI_FOUND}" looks_for_mpi)
vtkp_should_look(HDF5 "${HDF5_FOUND}" looks_for_hdf5)
vtkp_should_look(FORTRAN "${CMAKE_Fortran_COMPILER_LOADED}" looks_for_fortran)

# MPI and HDF5 stay out of the core. A program must use the MPI and the HDF5 that are found here.
set(MPI_C_FOUND OFF)
if(looks_for_mpi)
  find_package(MPI 3.0 QUIET COMPONENTS C)
endif()
vtkp_choice(MPI "${MPI_C_FOUND}" libopenmpi-dev)

set(HDF5_FOUND OFF)
if(NOT DEFINED HDF5_PREFER_PARALLEL)
  set(HDF5_PREFER_PARALLEL ${VTKP_HAVE_MPI})
endif()
if(looks_for_hdf5)
  find_package(HDF5 1.10.3 QUIET COMPONENTS C)
  if(NOT HDF5_FOUND) # A cached "no" would also apply to an HDF5 that is installed later.
    unset(HDF5_IS_PARALLEL CACHE)
  endif()
endif()
set(vtkp_hdf5_libraries ${HDF5_C_LIBRARIES})
set(vtkp_hdf5_includes ${HDF5_C_INCLUDE_DIRS})
if(HDF5_FOUND AND HDF5_IS_PARALLEL) # its header includes mpi.h
  find_package(MPI QUIET COMPONENTS C)
  set(HDF5_FOUND ${MPI_C_FOUND})
  list(APPEND vtkp_hdf5_libraries ${MPI_C_LIBRARIES})
  list(APPEND vtkp_hdf5_includes ${MPI_C_INCLUDE_DIRS})
endif()
vtkp_choice(HDF5 "${HDF5_FOUND}" "libhdf5-dev or libhdf5-openmpi-dev")

vtkp_find_library(ZFP zfp.h zfp libzfp-dev)
list(APPEND vtkp_definitions VTKP_HAVE_ZFP=${VTKP_HAVE_ZFP})
if(VTKP_HAVE_ZFP)
  list(APPEND vtkp_hdf5_libraries ${VTKP_ZFP_LIBRARY})
  list(APPEND vtkp_include_directories ${VTKP_ZFP_INCLUDE_DIR})
endif()

# The header for C++ is always there. Only its example and its tests need a compiler.
vtkp_should_look(CXX "${CMAKE_CXX_COMPILER_LOADED}" looks_for_cxx)
set(has_cxx OFF)
if(looks_for_cxx AND (VTKP_BUILD_PROGRAMS OR VTKP_BUILD_TESTS) AND NOT CMAKE_CROSSCOMPILING)
  include(CheckLanguage)
  check_language(CXX)
  if(CMAKE_CXX_COMPILER)
    enable_language(CXX)
    set(has_cxx ON)
  else() # A cached failure would hide a compiler that is installed later.
    unset(CMAKE_CXX_COMPILER CACHE)
  endif()
endif()
vtkp_choice(CXX ${has_cxx} "a C++17 compiler, for an example and tests")

include("${CMAKE_CURRENT_LIST_DIR}/find_fortran.cmake")
