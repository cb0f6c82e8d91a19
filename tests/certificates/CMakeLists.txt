quid_test(certificates quid::pki)
