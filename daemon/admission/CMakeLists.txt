# What the bank's server, a daemon and a holder's own program share about joining with a certificate.
quid_library(admission PUBLIC quid::certificates quid::rpc PRIVATE quid::zkp OpenSSL::Crypto)
