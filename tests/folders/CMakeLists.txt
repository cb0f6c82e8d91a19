quid_test(folders quid::harness quid::local_community quid::node)
target_sources(test-folders PRIVATE ../files/scenes.cpp)
add_dependencies(test-folders quid_faults)
target_compile_definitions(test-folders PRIVATE QUID_FAULTS="$<TARGET_FILE:quid_faults>")
