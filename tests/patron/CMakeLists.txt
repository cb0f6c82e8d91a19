quid_test(patron quid::local_community quid::node)
