quid_test(community-e2e quid::local_community quid::services)
if(CMAKE_CXX_FLAGS_DEBUG MATCHES "-fsanitize")
  target_compile_definitions(test-community-e2e PRIVATE QUID_SANITIZED)
endif()
