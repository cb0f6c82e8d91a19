quid_test(plugin quid::local_community quid::plain_client quid::plugin SQLiteCpp)
