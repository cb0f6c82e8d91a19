add_subdirectory(base)
add_subdirectory(store)
add_subdirectory(zkp)
add_subdirectory(cashlib)
