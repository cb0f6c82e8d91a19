quid_test(daemon quid::harness quid::local_community quid::plain_client quid::node)
add_dependencies(test-daemon quid_faults)
target_compile_definitions(test-daemon PRIVATE
  QUID_FAULTS="$<TARGET_FILE:quid_faults>"
  QUID_SOURCE="${PROJECT_SOURCE_DIR}"
  QUID_PYTHON_PACKAGES="${PROJECT_BINARY_DIR}/python-packages")

# These mostly wait for other programs, so they run beside the rest.
add_test(NAME daemon-interop COMMAND test-daemon [interop])

# These make network interfaces and mount drives, in namespaces of their own. Some containers allow none.
add_test(NAME daemon-namespaces COMMAND sh -c [[unshare -rnm true || exit 77; exec unshare -rnm "$0" "[namespaces]"]]
  $<TARGET_FILE:test-daemon>)
set_tests_properties(daemon-interop daemon-namespaces PROPERTIES TIMEOUT 900)
set_tests_properties(daemon-namespaces PROPERTIES SKIP_RETURN_CODE 77)
