function(vtkp_compile_options target language)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:${language}>:${ARGN}>")
endfunction()

# Sets the standards and warnings of every target of this project. They reach no parent project.
function(vtkp_own_target target)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 17 CXX_STANDARD_REQUIRED ON
                        CXX_EXTENSIONS OFF)
  vtkp_compile_options(${target} CXX -Wall -Wextra)
  if(VTKP_STRICT)
    vtkp_compile_options(${target} CXX -Werror -Wpedantic -Wconversion -Wsign-conversion -Wshadow
                         -Wundef -Wformat=2 -Wdouble-promotion -Wcast-qual -Wnon-virtual-dtor)
  endif()
  set_target_properties(${target} PROPERTIES C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF)
  vtkp_compile_options(${target} C -Wall -Wextra)
  if(VTKP_STRICT)
    vtkp_compile_options(${target} C -Werror -Wpedantic -Wconversion -Wshadow -Wundef -Wvla
                         -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wdouble-promotion
                         -Wwrite-strings)
  endif()
  if(VTKP_STRICT AND CMAKE_C_COMPILER_ID MATCHES Clang) # our integer constants are enums
    vtkp_compile_options(${target} C -Wno-enum-float-conversion)
  endif()
  vtkp_compile_options(${target} Fortran ${vtkp_fortran_warnings})
  if(CMAKE_SYSTEM_PROCESSOR MATCHES s390 AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
    vtkp_compile_options(${target} C -fexcess-precision=fast) # or floats are computed as doubles
  endif()
  # MinGW must be asked for C99's printf, and its isfinite() narrows in a branch that is not taken.
  if(MINGW)
    target_compile_definitions(${target} PRIVATE __USE_MINGW_ANSI_STDIO=1)
    vtkp_compile_options(${target} C -Wno-float-conversion)
  endif()
endfunction()

# Does the same for a target that also includes the headers under src/.
function(vtkp_inside_target target)
  vtkp_own_target(${target})
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/include"
                             "${PROJECT_SOURCE_DIR}/src")
  target_include_directories(${target} SYSTEM PRIVATE ${vtkp_include_directories})
  target_compile_definitions(${target} PRIVATE ${vtkp_definitions} _POSIX_C_SOURCE=200809L
                             _FILE_OFFSET_BITS=64)
  if(APPLE) # Asking for POSIX alone would hide the calls that macOS adds.
    target_compile_definitions(${target} PRIVATE _DARWIN_C_SOURCE)
  endif()
  if(NOT target STREQUAL "vtkpress_objects")
    target_compile_definitions(${target} PRIVATE VTKP_HAVE_HDF5=${VTKP_HAVE_HDF5})
  endif()
  vtkp_compile_options(${target} C ${vtkp_openmp_flags})
endfunction()
