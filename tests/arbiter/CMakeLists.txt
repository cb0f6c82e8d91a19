quid_test(arbiter quid::cashlib SQLiteCpp)
