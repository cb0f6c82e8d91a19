quid_test(base quid::store)
