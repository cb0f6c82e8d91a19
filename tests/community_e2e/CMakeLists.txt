quid_test(community-e2e quid::local_community quid::services OpenSSL::SSL)
