# The packages are made and read, but not installed.
if(CMAKE_BUILD_TYPE STREQUAL Release AND QUID_GUI)
  add_test(NAME packages COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check ${PROJECT_BINARY_DIR})
  set_tests_properties(packages PROPERTIES TIMEOUT 900)
endif()
