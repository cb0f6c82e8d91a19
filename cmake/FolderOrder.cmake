# Checks that, inside one library, a folder includes only from itself and from those before it:
#
#   cmake -DLIBRARY=core/cashlib -DORDER=ecash,wallet -P FolderOrder.cmake
string(REPLACE "," ";" order ${ORDER})
cmake_path(GET LIBRARY FILENAME name)
file(GLOB_RECURSE sources RELATIVE ${LIBRARY} ${LIBRARY}/*.cpp ${LIBRARY}/*.hpp)
foreach(source IN LISTS sources)
  # A file outside the folders comes before all of them.
  set(rank -1)
  if(source MATCHES "^([^/]+)/")
    list(FIND order ${CMAKE_MATCH_1} rank)
    if(rank EQUAL -1)
      message(SEND_ERROR "${source} is in a folder that has no place in the order")
    endif()
  endif()
  file(STRINGS ${LIBRARY}/${source} includes REGEX "^#include \"quid/${name}/[^/]+/")
  foreach(line IN LISTS includes)
    string(REGEX MATCH "quid/${name}/([^/]+)/" ignored ${line})
    list(FIND order ${CMAKE_MATCH_1} included_rank)
    if(included_rank GREATER rank)
      message(SEND_ERROR "${source} includes upward: ${line}")
    endif()
  endforeach()
endforeach()
