quid_test(catalogue_copy quid::local_community EXPAT::EXPAT)
