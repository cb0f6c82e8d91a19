find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(quid-bench ${sources})
target_link_libraries(quid-bench PRIVATE
  benchmark::benchmark_main
  quid::cash_fixtures
  quid::cashlib
  quid::local_community
  quid::pki
  quid::plain_client
  quid::test_postgres
  quid::trader
  quid::zkp
)
quid_warnings(quid-bench)

if(QUID_GUI)
  target_sources(quid-bench PRIVATE gui/refresh.cpp)
  target_link_libraries(quid-bench PRIVATE quid::gui quid::test_support)
endif()

add_dependencies(quid-bench quid_faults)
target_compile_definitions(quid-bench PRIVATE
  QUID_FAULTS="$<TARGET_FILE:quid_faults>"
  QUID_SCENARIOS="${PROJECT_SOURCE_DIR}/simnet/scenarios"
)
