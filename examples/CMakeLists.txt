# A project of its own that uses the installed libraries. docs/libraries.md says how to build it.
cmake_minimum_required(VERSION 3.25)
project(QuidExamples LANGUAGES CXX)

find_package(Quid 0.1 REQUIRED)

add_executable(prove prove.cpp)
target_link_libraries(prove PRIVATE quid::zkp)

add_executable(buy buy.cpp)
target_link_libraries(buy PRIVATE quid::cashlib)

add_executable(ledger ledger.cpp)
target_link_libraries(ledger PRIVATE quid::cashlib)

add_executable(ballot ballot.cpp)
target_link_libraries(ballot PRIVATE quid::certificates)

add_executable(tls tls.cpp)
target_link_libraries(tls PRIVATE quid::certificates OpenSSL::SSL)
