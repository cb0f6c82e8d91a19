quid_test(sim-economy quid::harness quid::simnet)
