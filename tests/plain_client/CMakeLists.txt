quid_library(plain_client PUBLIC quid::base PRIVATE PkgConfig::LIBTORRENT)
