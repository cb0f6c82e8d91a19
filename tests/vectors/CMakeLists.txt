quid_test(vectors quid::cash_fixtures quid::zkp nlohmann_json::nlohmann_json)
target_compile_definitions(test-vectors PRIVATE QUID_VECTORS="${PROJECT_SOURCE_DIR}/vectors")

add_test(NAME vectors-python COMMAND python3 -B ${PROJECT_SOURCE_DIR}/vectors/verify.py)
set_tests_properties(vectors-python PROPERTIES TIMEOUT 900)
