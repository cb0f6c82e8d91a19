quid_test(sharing-e2e quid::local_community quid::services)
