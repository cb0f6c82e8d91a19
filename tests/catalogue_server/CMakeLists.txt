quid_test(catalogue-server quid::local_community quid::test_postgres)
target_compile_definitions(test-catalogue-server PRIVATE QUID_SOURCE="${PROJECT_SOURCE_DIR}")
