add_subdirectory(http)
add_subdirectory(rpc)
add_subdirectory(services)
add_subdirectory(cli)
