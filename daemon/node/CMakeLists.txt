quid_library(node
  PUBLIC quid::catalogue quid::rpc quid::tracker quid::plugin PkgConfig::LIBTORRENT
  PRIVATE quid::store EXPAT::EXPAT ICU::uc PkgConfig::PCRE2 spdlog::spdlog SQLiteCpp tomlplusplus::tomlplusplus ZLIB::ZLIB)
string(REPLACE "." "," numbers ${PROJECT_VERSION})
target_compile_definitions(quid_node PRIVATE QUID_VERSION="${PROJECT_VERSION}" QUID_VERSION_NUMBERS=${numbers})
