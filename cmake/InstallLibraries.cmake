# The component "development": quid::zkp and quid::cashlib, what they need, and the files for find_package(Quid).
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/quid)

foreach(library IN ITEMS base store zkp cashlib)
  target_compile_features(quid_${library} INTERFACE cxx_std_20)
  install(TARGETS quid_${library} EXPORT quid-targets
    ARCHIVE COMPONENT development
    INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(DIRECTORY core/${library} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/quid COMPONENT development
    FILES_MATCHING PATTERN *.hpp PATTERN *.zkp)
endforeach()

write_basic_package_version_file(quid-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT quid-targets NAMESPACE quid:: DESTINATION ${package_folder} COMPONENT development)
install(FILES cmake/quid-config.cmake ${PROJECT_BINARY_DIR}/quid-config-version.cmake
  DESTINATION ${package_folder} COMPONENT development)
