# Each module includes only from those before it.
set(sources)
foreach(module base array io deflate inflate codec filter parallel block context dataset xml write
        read series convert)
  file(GLOB_RECURSE module_sources CONFIGURE_DEPENDS "${module}/*.c")
  list(APPEND sources ${module_sources})
endforeach()
list(FILTER sources EXCLUDE REGEX "/(base/program|base/loader|filter/plugin).c$")

add_library(vtkpress_objects OBJECT ${sources})
vtkp_inside_target(vtkpress_objects)
set_target_properties(vtkpress_objects PROPERTIES POSITION_INDEPENDENT_CODE ON
                      C_VISIBILITY_PRESET hidden)
# A host's -ffast-math would change rounding and lose NaNs. The plain loops rely on the vectoriser.
target_compile_options(vtkpress_objects PRIVATE -fno-fast-math $<$<NOT:$<CONFIG:Debug>>:-O3>)
# Each operation must round once, and Clang would fuse some.
target_compile_options(vtkpress_objects PRIVATE -ffp-contract=off)
# These loops run with traps off. Told so, compilers turn their choices into vector blends.
set_source_files_properties(array/rounding.c codec/delta/exceptions.c codec/delta/kernels.c PROPERTIES
                            COMPILE_OPTIONS -fno-trapping-math)
# GCC for Windows does not align the stack for wide vectors.
if(MINGW AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  target_compile_options(vtkpress_objects PRIVATE -Wa,-muse-unaligned-vector-move)
endif()
if(VTKP_BUILD_FUZZERS)
  target_compile_options(vtkpress_objects PRIVATE -fsanitize=fuzzer-no-link)
endif()

# Makes the target vtkpress::`name` of the objects of another.
function(vtkp_library name type file_name objects)
  add_library(vtkpress_${name} ${type} $<TARGET_OBJECTS:${objects}>)
  add_library(vtkpress::${name} ALIAS vtkpress_${name})
  set_target_properties(vtkpress_${name} PROPERTIES OUTPUT_NAME ${file_name} EXPORT_NAME ${name}
                        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
endfunction()

foreach(linkage static shared)
  string(TOUPPER ${linkage} type)
  vtkp_library(${linkage} ${type} vtkpress vtkpress_objects)
  target_link_libraries(vtkpress_${linkage} PRIVATE ${vtkp_libraries})
  target_include_directories(vtkpress_${linkage} INTERFACE
                             "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                             "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
endforeach()

set(header "${PROJECT_SOURCE_DIR}/include/vtkpress/vtkpress.h")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
file(READ "${header}" declarations)
if(WIN32) # a list of exports lets both linkages share their objects
  string(REGEX MATCHALL "\nVTKP_API [^(]*" exports "${declarations}")
  list(TRANSFORM exports REPLACE ".*[ *]" "")
  list(JOIN exports "\n" exports)
  file(CONFIGURE OUTPUT vtkpress.def CONTENT "EXPORTS\n${exports}\n")
  target_sources(vtkpress_shared PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/vtkpress.def")
endif()

set(vtkp_default_linkage static)
if(BUILD_SHARED_LIBS)
  set(vtkp_default_linkage shared)
endif()
add_library(vtkpress::vtkpress ALIAS vtkpress_${vtkp_default_linkage})
set(vtkp_default_linkage ${vtkp_default_linkage} PARENT_SCOPE)

# HDF5 opens every library in a folder of plugins, so this one has a folder to itself. It takes from
# the core only the functions that it reaches, and exports none of them.
add_library(vtkpress_plugin MODULE filter/plugin.c base/loader.c)
vtkp_inside_target(vtkpress_plugin)
set_target_properties(vtkpress_plugin PROPERTIES OUTPUT_NAME vtkpress_delta C_VISIBILITY_PRESET hidden
                      LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/hdf5/plugin")
target_link_libraries(vtkpress_plugin PRIVATE vtkpress_static ${CMAKE_DL_LIBS})
if(APPLE)
  target_link_options(vtkpress_plugin PRIVATE
                      "LINKER:-dead_strip,-dead_strip_dylibs,-exported_symbol,_H5PL*")
elseif(NOT WIN32)
  target_compile_options(vtkpress_objects PRIVATE -ffunction-sections -fdata-sections)
  target_link_options(vtkpress_plugin PRIVATE LINKER:--gc-sections,--as-needed,--exclude-libs,ALL)
endif()

# These use the inside of the core, and an MPI, HDF5 or compiler of one site, so programs get them
# as static libraries.
set(vtkp_add_ons)
macro(vtkp_add_on name)
  cmake_parse_arguments(its "" "" "NEEDS;LINKS;INCLUDES" ${ARGN})
  file(GLOB_RECURSE module_sources CONFIGURE_DEPENDS "${name}/*.c" "${name}/*.f90")
  add_library(vtkpress_${name} STATIC ${module_sources})
  add_library(vtkpress::${name} ALIAS vtkpress_${name})
  vtkp_inside_target(vtkpress_${name})
  set_target_properties(vtkpress_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON
                        C_VISIBILITY_PRESET hidden EXPORT_NAME ${name} VTKP_NEEDS "${its_NEEDS}"
                        VTKP_LINKS "${its_LINKS}" VTKP_INCLUDES "${its_INCLUDES}")
  vtkp_compile_options(vtkpress_${name} C -fno-fast-math)
  list(TRANSFORM its_NEEDS PREPEND vtkpress_)
  target_link_libraries(vtkpress_${name} PUBLIC ${its_NEEDS} ${its_LINKS})
  target_include_directories(vtkpress_${name} SYSTEM PUBLIC ${its_INCLUDES})
  if(its_INCLUDES) # C++ would otherwise need the library of MPI's old bindings
    target_compile_definitions(vtkpress_${name} INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  endif()
  list(APPEND vtkp_add_ons ${name})
endmacro()
vtkp_add_on(particles NEEDS static)
# As in the core, each operation rounds once, and the loops run with traps off.
target_compile_options(vtkpress_particles PRIVATE -ffp-contract=off -fno-trapping-math
                       -fno-math-errno $<$<NOT:$<CONFIG:Debug>>:-O3>)
if(MINGW AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  target_compile_options(vtkpress_particles PRIVATE -Wa,-muse-unaligned-vector-move)
endif()
if(VTKP_HAVE_MPI)
  vtkp_add_on(mpi NEEDS static LINKS ${MPI_C_LIBRARIES} INCLUDES ${MPI_C_INCLUDE_DIRS})
endif()
if(VTKP_HAVE_HDF5)
  vtkp_add_on(hdf5 NEEDS static LINKS ${vtkp_hdf5_libraries} INCLUDES ${vtkp_hdf5_includes})
endif()
if(VTKP_HAVE_MPI AND VTKP_HAVE_HDF5)
  vtkp_add_on(mpi_hdf5 NEEDS hdf5 mpi)
endif()

set(vtkp_shared_add_ons)
if(VTKP_BUILD_SHARED_ADD_ONS AND vtkp_add_ons AND CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
  set(vtkp_shared_add_ons ${vtkp_add_ons})
  include("${PROJECT_SOURCE_DIR}/cmake/shared_add_ons.cmake")
endif()
set(vtkp_shared_add_ons ${vtkp_shared_add_ons} PARENT_SCOPE)

if(VTKP_HAVE_FORTRAN)
  include("${PROJECT_SOURCE_DIR}/cmake/fortran_modules.cmake")
endif()
set(vtkp_add_ons ${vtkp_add_ons} PARENT_SCOPE)

if(VTKP_BUILD_PROGRAMS)
  file(GLOB command_sources CONFIGURE_DEPENDS cli/*.c)
  list(FILTER command_sources EXCLUDE REGEX "/output.c$")
  add_library(vtkpress_cli OBJECT ${command_sources} base/program.c)
  vtkp_inside_target(vtkpress_cli)
  macro(vtkp_command target name links_hdf5 library)
    add_executable(${target} cli/output.c)
    vtkp_inside_target(${target})
    set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name})
    target_compile_definitions(${target} PRIVATE VTKP_LINKS_HDF5=${links_hdf5})
    target_link_libraries(${target} PRIVATE vtkpress_cli ${library})
    list(APPEND vtkp_commands ${target})
  endmacro()
  set(vtkp_commands)
  if(VTKP_HAVE_HDF5 AND WIN32) # there, one program cannot become another
    vtkp_command(vtkpress_command vtkpress 1 vtkpress::hdf5)
  else()
    vtkp_command(vtkpress_command vtkpress 0 vtkpress::static)
  endif()
  if(VTKP_HAVE_HDF5 AND NOT WIN32)
    vtkp_command(vtkpress_hdf5_command vtkpress-hdf5 1 vtkpress::hdf5)
    add_dependencies(vtkpress_command vtkpress_hdf5_command)
  endif()
  if(VTKP_HAVE_MPI)
    add_executable(vtkpress-stage cli/stage/main.c base/program.c)
    vtkp_inside_target(vtkpress-stage)
    target_link_libraries(vtkpress-stage PRIVATE vtkpress::mpi
                          $<TARGET_NAME_IF_EXISTS:vtkpress_mpi_hdf5>)
    list(APPEND vtkp_commands vtkpress-stage)
  endif()
  set(vtkp_commands ${vtkp_commands} PARENT_SCOPE)
endif()
