quid_library(test_support PUBLIC quid::base Catch2::Catch2 rapidcheck)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
