quid_test(ledger quid::test_market quid::model)
