quid_library(store PUBLIC quid::base PRIVATE PostgreSQL::PostgreSQL SQLite::SQLite3 SQLiteCpp)
