quid_library(simnet
  PUBLIC quid::trader nlohmann_json::nlohmann_json
  PRIVATE quid::model SQLite::SQLite3 Threads::Threads tomlplusplus::tomlplusplus)
