# Writes the source that holds the page's files:
#
#   cmake "-DFILES=index.html;app.js" -DOUTPUT=page_files.cpp -P Embed.cmake
foreach(path IN LISTS FILES)
  cmake_path(GET path FILENAME name)
  file(SIZE ${path} size)
  file(READ ${path} digits HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${digits}")
  string(APPEND rows "    {\"${name}\", {\"${escaped}\", ${size}}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"page_files.hpp\"

static constexpr quid::web::PageFile files[] = {
${rows}};

std::span<quid::web::PageFile const> quid::web::page_files() {
    return files;
}
")
