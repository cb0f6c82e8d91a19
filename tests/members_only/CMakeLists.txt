quid_test(members-only quid::local_community quid::node quid::plain_client)
