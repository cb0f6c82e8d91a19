quid_test(network quid::harness quid::node)
target_compile_definitions(test-network PRIVATE QUID_SOURCE="${PROJECT_SOURCE_DIR}")

# These have a name server of their own, in namespaces of their own. Some containers allow none.
add_test(NAME network-namespaces COMMAND sh -c [[unshare -rnm true || exit 77; exec unshare -rnm "$0" "[namespaces]"]]
  $<TARGET_FILE:test-network>)
set_tests_properties(network-namespaces PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77)
