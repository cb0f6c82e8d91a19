quid_library(local_community PUBLIC quid::cash_fixtures quid::harness quid::services OpenSSL::SSL)
