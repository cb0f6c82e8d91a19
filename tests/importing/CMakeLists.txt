quid_test(importing quid::harness quid::plain_client quid::node)
