quid_test(arbiter quid::cash_fixtures SQLiteCpp)
