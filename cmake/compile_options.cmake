# What every target of this project is compiled with. None of it reaches a parent project.
function(vtkp_own_target target)
  set_target_properties(${target} PROPERTIES C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
  target_compile_options(${target} PRIVATE -Wall -Wextra)
  if(VTKP_STRICT)
    target_compile_options(${target} PRIVATE -Werror -Wpedantic -Wconversion -Wshadow -Wundef -Wvla
                           -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wdouble-promotion
                           -Wwrite-strings)
  endif()
endfunction()

# For those that also see the inside of the library.
function(vtkp_inside_target target)
  vtkp_own_target(${target})
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/include"
                             "${PROJECT_SOURCE_DIR}/src")
  target_include_directories(${target} SYSTEM PRIVATE ${vtkp_include_directories})
  target_compile_definitions(${target} PRIVATE ${vtkp_definitions} _POSIX_C_SOURCE=200809L
                             _FILE_OFFSET_BITS=64)
  if(NOT target STREQUAL "vtkpress_objects")
    target_compile_definitions(${target} PRIVATE VTKP_HAVE_HDF5=${VTKP_HAVE_HDF5})
  endif()
  target_compile_options(${target} PRIVATE ${vtkp_openmp_flags})
endfunction()
