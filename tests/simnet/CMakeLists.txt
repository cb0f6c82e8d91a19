quid_test(simnet quid::harness quid::simnet)
target_compile_definitions(test-simnet PRIVATE QUID_SCENARIOS="${PROJECT_SOURCE_DIR}/simnet/scenarios")
