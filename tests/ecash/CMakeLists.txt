quid_test(ecash quid::cash_fixtures quid::zkp)
target_compile_definitions(test-ecash PRIVATE QUID_CASH_PROGRAMS="${PROJECT_SOURCE_DIR}/core/cashlib/programs")
