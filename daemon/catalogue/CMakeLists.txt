quid_library(catalogue PUBLIC quid::tracker PRIVATE quid::store SQLiteCpp ICU::uc spdlog::spdlog Threads::Threads)
