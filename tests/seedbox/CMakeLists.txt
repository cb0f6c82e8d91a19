quid_test(seedbox quid::local_community quid::node quid::store)
