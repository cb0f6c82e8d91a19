quid_test(large-community quid::local_community quid::test_market quid::test_postgres)
