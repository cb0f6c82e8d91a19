find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(quid-bench ${sources})
target_link_libraries(quid-bench PRIVATE
  benchmark::benchmark_main
  quid::cash_fixtures
  quid::cashlib
  quid::local_community
  quid::plain_client
  quid::trader
  quid::zkp
)
quid_warnings(quid-bench)
