quid_test(money quid::cash_fixtures SQLite::SQLite3)
