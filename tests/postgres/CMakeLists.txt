quid_library(test_postgres PUBLIC quid::store quid::test_support)
