quid_library(web PUBLIC quid::rpc PRIVATE quid_web_page ZLIB::ZLIB spdlog::spdlog)

# The page's files are a library of their own, so that a change to the page compiles one file.
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/generated/page_files.cpp)
get_target_property(page_files quid_web_bundle FILES)
add_custom_command(OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} "-DFILES=${page_files}" -DOUTPUT=${embedded} -P ${CMAKE_CURRENT_SOURCE_DIR}/Embed.cmake
  DEPENDS ${page_files} Embed.cmake
  VERBATIM)
add_library(quid_web_page STATIC ${embedded})
add_dependencies(quid_web_page quid_web_bundle)
target_include_directories(quid_web_page PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
# The linter runs without a build, when this source does not exist.
set_target_properties(quid_web_page PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
