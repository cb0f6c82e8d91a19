quid_test(zkp quid::zkp quid::cashlib)

# Valgrind cannot run a program that has a sanitizer.
if(NOT CMAKE_CXX_FLAGS_DEBUG MATCHES "-fsanitize")
  find_program(VALGRIND valgrind REQUIRED)
  add_test(NAME zkp-constant-time COMMAND ${VALGRIND} --quiet --error-limit=no $<TARGET_FILE:test-zkp> [valgrind])
endif()
