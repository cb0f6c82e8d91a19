quid_library(bazaar PUBLIC quid::trader quid::cash_fixtures)
