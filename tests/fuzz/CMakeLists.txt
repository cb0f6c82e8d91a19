add_subdirectory(targets)

add_executable(test-fuzz replay_test.cpp)
target_link_libraries(test-fuzz PRIVATE quid_test_main quid::fuzz_targets)
quid_warnings(test-fuzz)
add_test(NAME fuzz COMMAND test-fuzz)

if(CMAKE_CXX_FLAGS_DEBUG MATCHES "fuzzer-no-link")
  # libFuzzer brings the main function, and finds the entry points in the library.
  add_executable(quid-fuzz)
  target_sources(quid-fuzz PRIVATE $<TARGET_OBJECTS:quid_fuzz_targets>)
  target_link_libraries(quid-fuzz PRIVATE quid::fuzz_targets -fsanitize=fuzzer)
endif()
