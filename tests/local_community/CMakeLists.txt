quid_library(local_community PUBLIC quid::harness quid::cashlib PRIVATE quid::services quid::cash_fixtures)
