quid_library(zkp PUBLIC quid::base PkgConfig::GMP PRIVATE OpenSSL::Crypto)
