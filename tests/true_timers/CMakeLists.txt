add_library(quid_true_timers MODULE true_timers.cpp)
# It is also loaded into programs that have no sanitizer.
target_compile_options(quid_true_timers PRIVATE -fno-sanitize=all)
target_link_options(quid_true_timers PRIVATE -fno-sanitize=all)
quid_warnings(quid_true_timers)
