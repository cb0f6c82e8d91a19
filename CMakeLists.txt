cmake_minimum_required(VERSION 3.25)
project(Quid VERSION 0.1.0 DESCRIPTION "A BitTorrent client in which seeding pays" LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

option(QUID_GUI "Build the desktop client (needs Qt 6)" ON)
option(QUID_TESTS "Build the tests and benchmarks" ON)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)

# In dependency order.
add_subdirectory(prover)
add_subdirectory(core)
add_subdirectory(p2p)
add_subdirectory(simnet)
add_subdirectory(web)
add_subdirectory(daemon)
add_subdirectory(packaging)
if(QUID_GUI)
  add_subdirectory(gui)
endif()

include(cmake/InstallLibraries.cmake)

if(QUID_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
endif()
