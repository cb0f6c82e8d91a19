quid_test(rss quid::local_community quid::node quid::services spdlog::spdlog)
