# The component "development": quid::zkp, quid::cashlib and quid::certificates, what they need, and the files for find_package(Quid).
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/quid)

foreach(library IN ITEMS base store zkp cashlib certificates)
  target_compile_features(quid_${library} INTERFACE cxx_std_20)
  install(TARGETS quid_${library} EXPORT quid-targets
    ARCHIVE COMPONENT development
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endforeach()

include(${CMAKE_CURRENT_LIST_DIR}/PublicHeaders.cmake)
foreach(header IN LISTS quid_public_headers)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES core/${header} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/quid/${folder} COMPONENT development)
endforeach()
# The programs of the proofs, for reading.
install(DIRECTORY core/cashlib/programs core/cashlib/primitives DESTINATION ${CMAKE_INSTALL_DATADIR}/quid/zkpdl
  COMPONENT development FILES_MATCHING PATTERN *.zkp)

write_basic_package_version_file(quid-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT quid-targets NAMESPACE quid:: DESTINATION ${package_folder} COMPONENT development)
install(FILES cmake/quid-config.cmake ${PROJECT_BINARY_DIR}/quid-config-version.cmake
  DESTINATION ${package_folder} COMPONENT development)
