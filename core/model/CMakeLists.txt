# A stand-in for the e-cash's cryptography, for simulations and tests.
quid_library(model PUBLIC quid::cashlib)
