quid_test(fetching quid::http)
