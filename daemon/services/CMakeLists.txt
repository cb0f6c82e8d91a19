quid_library(services PUBLIC quid::cashlib quid::rpc PRIVATE quid::plugin spdlog::spdlog Threads::Threads)
