quid_library(http PUBLIC quid::base PRIVATE Boost::headers CURL::libcurl OpenSSL::SSL spdlog::spdlog Threads::Threads)
target_compile_definitions(quid_http PRIVATE QUID_VERSION="${PROJECT_VERSION}")
# Asio is all inline code, so it must be configured as it is for libtorrent, which the same programs link.
target_compile_definitions(quid_http PRIVATE BOOST_ASIO_NO_DEPRECATED BOOST_ASIO_ENABLE_CANCELIO)
