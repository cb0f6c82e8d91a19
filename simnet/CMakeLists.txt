quid_library(simnet
  PUBLIC quid::trader nlohmann_json::nlohmann_json
  PRIVATE quid::model quid::rpc SQLite::SQLite3 Threads::Threads tomlplusplus::tomlplusplus)
target_compile_definitions(quid_simnet PRIVATE QUID_VERSION="${PROJECT_VERSION}")
