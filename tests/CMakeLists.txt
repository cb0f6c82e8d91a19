find_package(Catch2 REQUIRED)
find_package(rapidcheck REQUIRED)

# Tests spend their time in the product's code, and optimising Catch2's macros is most of their build.
add_compile_options(-O0 -U_FORTIFY_SOURCE)

add_subdirectory(support)

# Apart from the support library, which the benchmarks link too.
add_library(quid_test_main OBJECT main.cpp)
target_link_libraries(quid_test_main PRIVATE quid::test_support)
quid_warnings(quid_test_main)

# quid_test(NAME libraries...) builds every source below the current folder as the program test-NAME.
function(quid_test name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test-${name} ${sources})
  target_link_libraries(test-${name} PRIVATE quid_test_main quid::test_support ${ARGN})
  quid_warnings(test-${name})
  add_test(NAME ${name} COMMAND test-${name})
  # RapidCheck draws its cases from this seed.
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 ENVIRONMENT "RC_PARAMS=seed=1")
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
list(FILTER suites EXCLUDE REGEX "/support/CMakeLists.txt$")
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()

function(quid_order_test name order)
  add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -DLIBRARY=${PROJECT_SOURCE_DIR}/core/cashlib -DORDER=${order}
    -P ${PROJECT_SOURCE_DIR}/cmake/FolderOrder.cmake)
endfunction()
quid_order_test(cashlib-order programs,primitives,ecash,community,ledger,exchange,arbiter,bank,wallet)
quid_order_test(cashlib-order-control programs,primitives,ecash,community,ledger,exchange,arbiter,wallet,bank)
set_tests_properties(cashlib-order-control PROPERTIES PASS_REGULAR_EXPRESSION "includes upward")
