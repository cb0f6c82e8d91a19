quid_test(swarm quid::local_community quid::node)
