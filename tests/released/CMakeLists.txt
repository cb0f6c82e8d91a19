quid_test(released quid::cash_fixtures quid::harness quid::node quid::services quid::test_postgres)
add_dependencies(test-released quid_rerouting)
target_compile_definitions(test-released PRIVATE
  QUID_REROUTING="$<TARGET_FILE:quid_rerouting>"
  QUID_SOURCE="${PROJECT_SOURCE_DIR}")
