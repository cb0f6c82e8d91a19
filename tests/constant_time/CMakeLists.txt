# Both tests reach below the language, where a sanitizer is in the way and other processors differ.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND NOT CMAKE_CXX_FLAGS_DEBUG MATCHES "-fsanitize")
  quid_test(constant-time quid::cash_fixtures quid::zkp)
  find_program(VALGRIND valgrind REQUIRED)
  add_test(NAME constant-time-proofs
    COMMAND ${VALGRIND} --quiet --error-limit=no --num-callers=8 $<TARGET_FILE:test-constant-time> [valgrind])
endif()
