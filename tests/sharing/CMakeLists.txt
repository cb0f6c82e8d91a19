quid_test(sharing quid::model quid::test_market quid::test_postgres)
