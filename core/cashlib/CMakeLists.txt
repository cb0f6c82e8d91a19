quid_library(cashlib PUBLIC quid::base quid::store quid::zkp PRIVATE OpenSSL::Crypto)

# Each NAME.zkp becomes the string quid::programs::NAME of "generated/programs.hpp".
file(GLOB programs CONFIGURE_DEPENDS programs/*.zkp primitives/*.zkp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${programs})
set(definitions "")
foreach(program IN LISTS programs)
  cmake_path(GET program STEM name)
  file(READ ${program} source)
  string(APPEND definitions "inline constexpr std::string_view ${name} = R\"zkp(${source})zkp\";\n")
endforeach()
file(CONFIGURE OUTPUT generated/programs.hpp @ONLY CONTENT
  "#pragma once\n#include <string_view>\nnamespace quid::programs {\n@definitions@}\n")
target_include_directories(quid_cashlib PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
