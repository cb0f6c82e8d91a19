# Optimised as the product is, since it makes thousands of runs.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
quid_library(model_checker PUBLIC quid::base PRIVATE quid::bazaar SQLite::SQLite3)
