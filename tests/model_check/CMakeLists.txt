add_subdirectory(engine)

add_executable(quid-model-check main.cpp)
target_link_libraries(quid-model-check PRIVATE quid::model_checker)
quid_warnings(quid-model-check)

add_executable(test-model-check model_check_test.cpp)
target_link_libraries(test-model-check PRIVATE quid_test_main quid::test_support quid::model_checker)
quid_warnings(test-model-check)
add_test(NAME model-check COMMAND test-model-check)
set_tests_properties(model-check PROPERTIES TIMEOUT 3600)

file(GLOB faults CONFIGURE_DEPENDS faults/*.patch)
foreach(fault IN LISTS faults)
  cmake_path(GET fault STEM name)
  add_test(NAME model-fault-applies-${name} COMMAND patch --dry-run --force -p1 -d ${PROJECT_SOURCE_DIR} -i ${fault})
endforeach()
