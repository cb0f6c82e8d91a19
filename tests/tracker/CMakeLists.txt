quid_test(tracker quid::local_community quid::tracker)
