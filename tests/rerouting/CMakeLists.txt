add_library(quid_rerouting MODULE rerouting.cpp)
target_link_libraries(quid_rerouting PRIVATE ${CMAKE_DL_LIBS})
# It is also loaded into programs that have no sanitizer.
target_compile_options(quid_rerouting PRIVATE -fno-sanitize=all)
target_link_options(quid_rerouting PRIVATE -fno-sanitize=all)
quid_warnings(quid_rerouting)
