# Real daemons for tests and benchmarks.
quid_library(harness PUBLIC quid::rpc quid::test_support)
add_dependencies(quid_harness quid quid_true_timers)
target_compile_definitions(quid_harness PRIVATE QUID_TRUE_TIMERS="$<TARGET_FILE:quid_true_timers>")
