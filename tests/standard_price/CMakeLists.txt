quid_test(standard-price quid::local_community quid::policy)
target_compile_definitions(test-standard-price PRIVATE QUID_SOURCE="${PROJECT_SOURCE_DIR}")
