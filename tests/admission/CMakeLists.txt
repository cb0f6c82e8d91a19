# Certificates as their users meet them: the commands, a card, and a running bank.
quid_test(admission quid::local_community quid::pki quid::services)
