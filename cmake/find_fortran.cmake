# The module's C side needs the Fortran compiler's own layout of array descriptors.
set(has_fortran OFF)
if(looks_for_fortran AND NOT CMAKE_CROSSCOMPILING)
  include(CheckLanguage)
  check_language(Fortran)
  if(NOT CMAKE_Fortran_COMPILER) # so that one that is installed later is found
    unset(CMAKE_Fortran_COMPILER CACHE)
  endif()
endif()
if(looks_for_fortran AND CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
  execute_process(COMMAND "${CMAKE_Fortran_COMPILER}" -print-file-name=include
                  OUTPUT_VARIABLE vtkp_fortran_headers OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  # Before 12, gfortran's descriptors are not those of the standard.
  if(CMAKE_Fortran_COMPILER_ID STREQUAL "GNU" AND CMAKE_Fortran_COMPILER_VERSION VERSION_GREATER_EQUAL 12
     AND EXISTS "${vtkp_fortran_headers}/ISO_Fortran_binding.h")
    set(has_fortran ON)
  endif()
endif()
vtkp_choice(FORTRAN ${has_fortran} "gfortran 12 or later")

set(vtkp_fortran_warnings)
if(VTKP_STRICT AND CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
  set(vtkp_fortran_warnings -std=f2018 -Wall -Wextra -Werror -Wimplicit-interface -Wno-compare-reals
      -Wno-function-elimination -ffree-line-length-100)
endif()
