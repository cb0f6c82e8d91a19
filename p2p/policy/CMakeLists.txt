quid_library(policy PUBLIC quid::cashlib Boost::headers)
