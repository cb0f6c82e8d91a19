quid_test(serving quid::local_community quid::test_market quid::test_postgres)
