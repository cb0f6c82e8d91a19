quid_library(test_market PUBLIC quid::cash_fixtures quid::test_support)
