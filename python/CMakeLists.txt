# pip runs this project. It builds the two libraries that proofs need, and nothing else of Quid.
cmake_minimum_required(VERSION 3.25)
project(QuidPython LANGUAGES CXX)

set(QUID_ARCHIVES "" CACHE STRING "libquid_zkp.a and libquid_base.a of this checkout, to link instead of compiling them")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# As in the release preset.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -D_FORTIFY_SOURCE=2 -D_GLIBCXX_ASSERTIONS -fstack-protector-strong")
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 24)

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(Boost 1.74 REQUIRED)
find_package(fmt REQUIRED)
find_package(tl-expected REQUIRED)
find_package(nlohmann_json REQUIRED)
pkg_check_modules(GMP REQUIRED IMPORTED_TARGET gmpxx gmp)

# quid_library names headers by their path from here.
cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH PROJECT_SOURCE_DIR)
include(../cmake/Layers.cmake)
add_subdirectory(../core/base base EXCLUDE_FROM_ALL)
add_subdirectory(../core/zkp zkp EXCLUDE_FROM_ALL)

nanobind_add_module(_native PROTECT_STACK NB_SUPPRESS_WARNINGS binding.cpp)
quid_warnings(_native)
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
if(QUID_ARCHIVES)
  target_include_directories(_native PRIVATE $<TARGET_PROPERTY:quid_zkp,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(_native PRIVATE ${QUID_ARCHIVES} fmt::fmt OpenSSL::Crypto PkgConfig::GMP)
else()
  target_link_libraries(_native PRIVATE quid::zkp)
endif()

install(TARGETS _native DESTINATION quid_zkp)
