# The model check spends its time here, so this is optimised as the product is.
set_directory_properties(PROPERTIES COMPILE_OPTIONS "")
quid_library(bazaar PUBLIC quid::trader quid::cash_fixtures PRIVATE SQLite::SQLite3 SQLiteCpp)
# Only this file needs Catch2, which the model check's program and the fuzzer do not link.
set_source_files_properties(at_rest.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS "-O0;-U_FORTIFY_SOURCE")
