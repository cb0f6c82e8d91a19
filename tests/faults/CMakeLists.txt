add_library(quid_faults MODULE faults.cpp)
target_link_libraries(quid_faults PRIVATE ${CMAKE_DL_LIBS})
quid_warnings(quid_faults)
