quid_test(wages quid::bazaar)
