quid_library(tracker PUBLIC quid::guests quid::http PRIVATE Boost::headers spdlog::spdlog Threads::Threads)
# As for quid_http.
target_compile_definitions(quid_tracker PRIVATE BOOST_ASIO_NO_DEPRECATED BOOST_ASIO_ENABLE_CANCELIO)
