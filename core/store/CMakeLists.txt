quid_library(store PUBLIC quid::base SQLiteCpp PRIVATE SQLite::SQLite3)
