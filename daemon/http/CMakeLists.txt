quid_library(http PUBLIC quid::base PRIVATE Boost::headers OpenSSL::SSL spdlog::spdlog Threads::Threads)
