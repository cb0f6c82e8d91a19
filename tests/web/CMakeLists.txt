quid_test(web quid::harness quid::local_community quid::web)

# A build that was given its bundle may have no Node.js.
if(TARGET quid_web_tools)
  add_dependencies(test-web quid_web_tools)
  add_test(NAME web-browser COMMAND test-web [browser] WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/web)
  set_tests_properties(web-browser PROPERTIES TIMEOUT 900)
endif()
