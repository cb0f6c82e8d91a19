# Each layer is a library that sees only the headers of the layers that it links.

# Text and sums come out as on x86, where the tests run: on Arm, a char has no sign and a * b + c is rounded only once.
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_compile_options(-fsigned-char -ffp-contract=off)
endif()

function(quid_warnings target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wnon-virtual-dtor
    -Wno-missing-field-initializers
    # g++ 12 reports these inside libstdc++ once it inlines.
    $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-restrict -Wno-stringop-overflow -Wno-array-bounds>)
endfunction()

# quid_library(NAME [PUBLIC libraries...] [PRIVATE libraries...])
#
# Builds every source below the current folder as quid_NAME (alias quid::NAME). Its headers are included by their path
# in the repository, with "quid/" in front and without "core/": "quid/base/bytes.hpp", "quid/p2p/policy/picker.hpp".
function(quid_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(quid_${name} STATIC ${sources})
  add_library(quid::${name} ALIAS quid_${name})
  set_target_properties(quid_${name} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(quid_${name} ${ARGN})
  quid_warnings(quid_${name})

  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(REGEX REPLACE "^core/" "" folder ${folder})
  set(root ${PROJECT_BINARY_DIR}/include/${name})
  cmake_path(GET folder PARENT_PATH parent)
  file(MAKE_DIRECTORY ${root}/quid/${parent})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/quid/${folder} SYMBOLIC)
  target_include_directories(quid_${name} PUBLIC $<BUILD_INTERFACE:${root}>)
endfunction()
