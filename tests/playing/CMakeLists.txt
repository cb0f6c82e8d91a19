quid_test(playing quid::bazaar quid::local_community quid::node)
