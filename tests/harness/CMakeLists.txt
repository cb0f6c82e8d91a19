# Real daemons for tests and benchmarks.
quid_library(harness PUBLIC quid::rpc quid::test_support)
add_dependencies(quid_harness quid)
