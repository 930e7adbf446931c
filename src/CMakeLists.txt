# Each module includes only from those before it.
set(sources)
foreach(module base array io deflate codec block dataset write read series convert)
  file(GLOB_RECURSE module_sources CONFIGURE_DEPENDS "${module}/*.c")
  list(APPEND sources ${module_sources})
endforeach()

add_library(vtkpress_objects OBJECT ${sources})
vtkp_inside_target(vtkpress_objects)
set_target_properties(vtkpress_objects PROPERTIES POSITION_INDEPENDENT_CODE ON
                      C_VISIBILITY_PRESET hidden)
# A host's -ffast-math would change rounding and lose NaNs. The plain loops rely on the vectoriser.
target_compile_options(vtkpress_objects PRIVATE -fno-fast-math $<$<NOT:$<CONFIG:Debug>>:-O3>)
# These loops run with traps off. Told so, compilers turn their choices into vector blends.
set_source_files_properties(array/rounding.c PROPERTIES COMPILE_OPTIONS -fno-trapping-math)
if(VTKP_BUILD_FUZZERS)
  target_compile_options(vtkpress_objects PRIVATE -fsanitize=fuzzer-no-link)
endif()

foreach(linkage static shared)
  string(TOUPPER ${linkage} keyword)
  add_library(vtkpress_${linkage} ${keyword} $<TARGET_OBJECTS:vtkpress_objects>)
  add_library(vtkpress::${linkage} ALIAS vtkpress_${linkage})
  set_target_properties(vtkpress_${linkage} PROPERTIES OUTPUT_NAME vtkpress EXPORT_NAME ${linkage}
                        VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  target_link_libraries(vtkpress_${linkage} PRIVATE ${vtkp_libraries})
  target_include_directories(vtkpress_${linkage} INTERFACE
                             "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                             "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
endforeach()

set(vtkp_default_linkage static)
if(BUILD_SHARED_LIBS)
  set(vtkp_default_linkage shared)
endif()
add_library(vtkpress::vtkpress ALIAS vtkpress_${vtkp_default_linkage})
set(vtkp_default_linkage ${vtkp_default_linkage} PARENT_SCOPE)

if(VTKP_BUILD_PROGRAMS)
  file(GLOB command_sources CONFIGURE_DEPENDS cli/*.c)
  add_executable(vtkpress_command ${command_sources})
  vtkp_inside_target(vtkpress_command)
  set_target_properties(vtkpress_command PROPERTIES OUTPUT_NAME vtkpress)
  target_link_libraries(vtkpress_command PRIVATE vtkpress::static)
endif()
