quid_library(local_community PUBLIC quid::test_support quid::rpc PRIVATE quid::services quid::cash_fixtures)
add_dependencies(quid_local_community quid)
