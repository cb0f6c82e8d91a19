quid_library(cash_fixtures PUBLIC quid::cashlib quid::model quid::test_support)
target_compile_definitions(quid_cash_fixtures PRIVATE QUID_TEST_KEY_FILE="${CMAKE_CURRENT_BINARY_DIR}/bank-key")
