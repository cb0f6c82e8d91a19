# `quid zkp` and the installed libraries, as their users meet them.
quid_test(zkp-tools quid::harness quid::pki)
add_dependencies(test-zkp-tools quid)

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
# Sanitized libraries need a program that is built like them.
string(REGEX MATCH ".*-fsanitize=.*" sanitizers "${CMAKE_CXX_FLAGS_${build_type}}")
target_compile_definitions(test-zkp-tools PRIVATE
  QUID_SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
  QUID_BUILD_FOLDER="${PROJECT_BINARY_DIR}"
  QUID_CMAKE="${CMAKE_COMMAND}"
  QUID_COMPILER="${CMAKE_CXX_COMPILER}"
  QUID_SANITIZERS="${sanitizers}")
