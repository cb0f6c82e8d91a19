quid_library(rpc PUBLIC quid::http nlohmann_json::nlohmann_json)
