quid_test(zkp quid::zkp rapidcheck)
target_compile_definitions(test-zkp PRIVATE QUID_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
