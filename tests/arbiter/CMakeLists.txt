quid_test(arbiter quid::cash_fixtures quid::test_postgres SQLiteCpp)
