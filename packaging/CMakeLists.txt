# The component "client": everything but the desktop client and the libraries.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME client)
set(data ${CMAKE_INSTALL_DATADIR})

install(TARGETS quid)
# daemon/cli makes these from the tree of commands.
install(FILES ${PROJECT_BINARY_DIR}/quid.1 quid-prover.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${PROJECT_BINARY_DIR}/quid.bash DESTINATION ${data}/bash-completion/completions RENAME quid)
install(FILES ${PROJECT_BINARY_DIR}/quid.fish DESTINATION ${data}/fish/vendor_completions.d)

install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${data}/doc/quid)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md DESTINATION ${data}/doc/quid)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${data}/doc/quid RENAME copyright)

foreach(role bank arbiter tracker)
  configure_file(systemd/server.service.in quid-${role}.service @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/quid-${role}.service DESTINATION lib/systemd/system)
endforeach()
install(FILES systemd/quid-daemon.service DESTINATION lib/systemd/system)
install(FILES systemd/user-quid-daemon.service DESTINATION lib/systemd/user RENAME quid-daemon.service)
install(FILES systemd/quid.conf DESTINATION lib/sysusers.d)

if(QUID_GUI)
  install(FILES quid-gui.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT gui)
endif()
