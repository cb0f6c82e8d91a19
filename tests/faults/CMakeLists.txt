add_library(quid_faults MODULE faults.cpp)
target_link_libraries(quid_faults PRIVATE ${CMAKE_DL_LIBS})
# It is also loaded into programs that have no sanitizer.
target_compile_options(quid_faults PRIVATE -fno-sanitize=all)
target_link_options(quid_faults PRIVATE -fno-sanitize=all)
quid_warnings(quid_faults)
