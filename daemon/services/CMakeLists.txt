quid_library(services
  PUBLIC quid::admission quid::catalogue quid::rpc
  PRIVATE quid::plugin PkgConfig::LIBSECRET spdlog::spdlog Threads::Threads)
