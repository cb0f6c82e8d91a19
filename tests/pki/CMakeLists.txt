# Authorities and certificates for tests, made from DER so that they can be as odd as a test likes.
quid_library(pki PUBLIC quid::certificates quid::zkp OpenSSL::Crypto)
add_dependencies(quid_pki quid-prover)
