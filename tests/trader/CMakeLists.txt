quid_test(trader quid::bazaar SQLiteCpp)
# The crash tests found a community for every boundary, and a real disk's flushes would be most of their time.
set_property(TEST trader APPEND PROPERTY ENVIRONMENT TMPDIR=/dev/shm)
