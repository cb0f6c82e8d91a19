quid_test(stores quid::test_market quid::test_postgres)
