# find_package(Quid) gives the targets quid::zkp, quid::cashlib and quid::certificates.
include(CMakeFindDependencyMacro)

find_dependency(Threads)
find_dependency(OpenSSL 3)
find_dependency(fmt)
find_dependency(tl-expected)
find_dependency(SQLite3)
find_dependency(SQLiteCpp)
find_dependency(PostgreSQL)
find_dependency(tomlplusplus)
find_dependency(PkgConfig)
pkg_check_modules(P11KIT REQUIRED QUIET IMPORTED_TARGET p11-kit-1)
pkg_check_modules(GMP REQUIRED QUIET IMPORTED_TARGET gmp)

include(${CMAKE_CURRENT_LIST_DIR}/quid-targets.cmake)
