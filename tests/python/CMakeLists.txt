# Python cannot load libraries that were built for a sanitizer.
if(CMAKE_CXX_FLAGS_DEBUG MATCHES "-fsanitize")
  return()
endif()

add_test(NAME python
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run $<TARGET_FILE:quid> $<TARGET_FILE:quid_zkp> $<TARGET_FILE:quid_base>)
set_tests_properties(python PROPERTIES TIMEOUT 900)
