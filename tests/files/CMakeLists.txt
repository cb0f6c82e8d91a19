quid_test(files quid::harness quid::local_community quid::plain_client quid::node)
add_dependencies(test-files quid_faults)
target_compile_definitions(test-files PRIVATE QUID_FAULTS="$<TARGET_FILE:quid_faults>")
