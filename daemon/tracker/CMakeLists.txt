quid_library(tracker PUBLIC quid::guests quid::http PRIVATE spdlog::spdlog Threads::Threads)
