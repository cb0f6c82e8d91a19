# find_package(Quid) gives the targets quid::zkp and quid::cashlib.
include(CMakeFindDependencyMacro)

find_dependency(Threads)
find_dependency(OpenSSL 3)
find_dependency(fmt)
find_dependency(tl-expected)
find_dependency(SQLite3)
find_dependency(SQLiteCpp)
find_dependency(PostgreSQL)
find_dependency(PkgConfig)
pkg_check_modules(GMP REQUIRED QUIET IMPORTED_TARGET gmp)

include(${CMAKE_CURRENT_LIST_DIR}/quid-targets.cmake)
