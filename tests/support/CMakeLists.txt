quid_library(test_support PUBLIC quid::base Catch2::Catch2 rapidcheck)
