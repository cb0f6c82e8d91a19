quid_library(trader PUBLIC quid::policy PRIVATE quid::store)
