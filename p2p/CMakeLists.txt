add_subdirectory(policy)
add_subdirectory(trader)
add_subdirectory(plugin)
