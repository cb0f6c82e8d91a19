quid_test(reach quid::harness quid::local_community quid::node)

# These build networks with routers, in namespaces of their own. Some containers allow none.
add_test(NAME reach-namespaces COMMAND sh -c [[unshare -rnm true || exit 77; exec unshare -rnm "$0" "[namespaces]"]]
  $<TARGET_FILE:test-reach>)
set_tests_properties(reach-namespaces PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77)
