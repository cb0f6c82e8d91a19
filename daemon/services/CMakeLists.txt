quid_library(services
  PUBLIC quid::cashlib quid::rpc
  PRIVATE quid::plugin PkgConfig::LIBSECRET spdlog::spdlog Threads::Threads)
