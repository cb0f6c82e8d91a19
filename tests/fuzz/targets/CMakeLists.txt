quid_library(fuzz_targets PUBLIC quid::cash_fixtures PRIVATE quid::bazaar quid::node quid::pki quid::simnet quid::trader)
target_compile_definitions(quid_fuzz_targets PRIVATE QUID_SAMPLE_SCENARIO="${PROJECT_SOURCE_DIR}/simnet/scenarios/flash-crowd.toml")
