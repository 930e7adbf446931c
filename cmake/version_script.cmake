# Writes SCRIPT, the version script of the shared library that has the objects of ARCHIVE.
#
# What the HEADERS declare stays public, with no version. What the other ARCHIVES use gets a private
# version that is named after the bytes of them all. Everything else is local.
cmake_minimum_required(VERSION 3.18)

# `types` matches the letters by which nm tells the kinds of symbols.
function(list_symbols result types)
  execute_process(COMMAND "${NM}" -g -P ${ARGN} OUTPUT_VARIABLE listing RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${NM} cannot list the symbols of ${ARGN}")
  endif()
  string(REGEX MATCHALL "\n[A-Za-z0-9_.]+ ${types} " symbols "${listing}")
  list(TRANSFORM symbols REPLACE "\n([^ ]+) . " "\\1")
  list(REMOVE_DUPLICATES symbols)
  set(${result} ${symbols} PARENT_SCOPE)
endfunction()

set(others ${ARCHIVES})
list(REMOVE_ITEM others "${ARCHIVE}")
list_symbols(used U ${others})
list_symbols(inside "[^Uvw]" "${ARCHIVE}")

file(GLOB headers "${HEADERS}/*.h")
foreach(header IN LISTS headers)
  file(READ "${header}" declarations)
  string(REGEX MATCHALL "\nVTKP_API [^(]*" public "${declarations}")
  list(TRANSFORM public REPLACE ".*[ *]" "")
  list(REMOVE_ITEM inside "" ${public})
endforeach()
set(local ${inside})
list(REMOVE_ITEM local ${used})
set(global ${inside})
list(REMOVE_ITEM global "" ${local})
list(APPEND local "_*") # The gold linker would export _end and the like.

set(hashes)
foreach(archive IN LISTS ARCHIVES)
  file(SHA256 "${archive}" hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 build "${hashes}")
string(SUBSTRING ${build} 0 16 build)

set(text "VTKPRESS_PRIVATE_${build} {\n")
foreach(scope global local)
  if(${scope})
    list(JOIN ${scope} ";\n  " lines)
    string(APPEND text "${scope}:\n  ${lines};\n")
  endif()
endforeach()
file(WRITE "${SCRIPT}" "${text}};\n")
