# Finds a Fortran 2018 compiler. All that depends on which one it is, is here:
#   vtkp_fortran_flags     what it needs to compile the modules as the standard has them
#   vtkp_fortran_extra     the folder of src/fortran that it gets
#   vtkp_fortran_warnings  for VTKP_STRICT

if(looks_for_fortran AND NOT CMAKE_CROSSCOMPILING)
  include(CheckLanguage)
  check_language(Fortran)
  if(NOT CMAKE_Fortran_COMPILER) # so that one that is installed later is found
    unset(CMAKE_Fortran_COMPILER CACHE)
  endif()
endif()

set(has_fortran OFF)
set(vtkp_fortran_flags)
set(vtkp_fortran_extra standard)
set(vtkp_fortran_warnings)
if(looks_for_fortran AND CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
  set(has_fortran ON)
  # Threads share the procedures, so their variables must be on the stack. Fortran 2018 says so,
  # but several compilers need to be told.
  if(CMAKE_Fortran_COMPILER_ID STREQUAL "GNU")
    set(vtkp_fortran_extra gfortran) # C defines a procedure of it, by its usual name
    set(vtkp_fortran_flags -frecursive -funderscoring -fno-second-underscore)
    set(vtkp_fortran_warnings -std=f2018 -Wall -Wextra -Werror -Wimplicit-interface
        -Wno-compare-reals -Wno-function-elimination -ffree-line-length-100)
    if(CMAKE_Fortran_COMPILER_VERSION VERSION_LESS 12) # the guard is not known to hold there
      set(has_fortran OFF)
    endif()
  elseif(CMAKE_Fortran_COMPILER_ID STREQUAL "LLVMFlang")
    set(vtkp_fortran_flags -fPIC) # older versions of CMake do not know this flag of it
    if(CMAKE_Fortran_COMPILER_VERSION VERSION_LESS 20)
      list(APPEND vtkp_fortran_flags -mmlir -allow-assumed-rank)
    endif()
  elseif(CMAKE_Fortran_COMPILER_ID MATCHES "^(Intel|NAG)")
    set(vtkp_fortran_flags -recursive)
  elseif(CMAKE_Fortran_COMPILER_ID MATCHES "^(NVHPC|Flang)$")
    set(vtkp_fortran_flags -Mrecursive)
  endif()
endif()
if(NOT VTKP_STRICT)
  set(vtkp_fortran_warnings)
endif()

# A compiler that lacks the newest features that the modules use must not fail the whole build.
if(has_fortran)
  include(CheckFortranSourceCompiles)
  include(CMakePushCheckState)
  cmake_push_check_state(RESET)
  list(JOIN vtkp_fortran_flags " " CMAKE_REQUIRED_FLAGS)
  check_fortran_source_compiles("
    subroutine probe(values, other, address)
      use, intrinsic :: iso_c_binding
      real, pointer, intent(in) :: values(..)
      type(*), intent(in), optional :: other
      type(c_ptr), intent(out) :: address
      select rank (values)
      rank (15)
        if (present(other)) address = c_loc(values(1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1))
      end select
    end subroutine
    end" VTKP_HAS_FORTRAN_2018 SRC_EXT f90)
  cmake_pop_check_state()
  if(NOT VTKP_HAS_FORTRAN_2018)
    set(has_fortran OFF)
  endif()
endif()
vtkp_choice(FORTRAN ${has_fortran} "a Fortran 2018 compiler, such as gfortran 12 or flang 19")
