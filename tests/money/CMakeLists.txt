quid_test(money quid::test_market SQLite::SQLite3)
