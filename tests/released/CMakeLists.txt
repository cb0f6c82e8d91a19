quid_test(released quid::cash_fixtures quid::harness quid::node quid::services quid::test_postgres quid::zkp SQLiteCpp)
add_dependencies(test-released quid_faults quid_rerouting)
target_compile_definitions(test-released PRIVATE
  QUID_FAULTS="$<TARGET_FILE:quid_faults>"
  QUID_REROUTING="$<TARGET_FILE:quid_rerouting>"
  QUID_SOURCE="${PROJECT_SOURCE_DIR}")
