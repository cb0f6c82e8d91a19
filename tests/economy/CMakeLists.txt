quid_test(economy quid::local_community quid::model quid::test_market quid::test_postgres)
target_compile_definitions(test-economy PRIVATE QUID_SOURCE="${PROJECT_SOURCE_DIR}")
