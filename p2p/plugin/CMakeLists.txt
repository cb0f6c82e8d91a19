quid_library(plugin PUBLIC quid::trader PkgConfig::LIBTORRENT Threads::Threads)
