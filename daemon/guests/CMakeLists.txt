quid_library(guests PUBLIC quid::cashlib)
