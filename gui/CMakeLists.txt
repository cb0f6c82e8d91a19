find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets Network DBus)

quid_library(gui PUBLIC quid::rpc Qt6::Widgets PRIVATE quid::admission Qt6::Network Qt6::DBus)
target_compile_definitions(quid_gui PUBLIC QT_NO_KEYWORDS)
set_target_properties(quid_gui PROPERTIES AUTOMOC ON AUTORCC ON)

# main() stays out of the library, which tests and benchmarks link.
get_target_property(sources quid_gui SOURCES)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
set_target_properties(quid_gui PROPERTIES SOURCES "${sources}")

# The Help page shows these.
file(GLOB manual CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
list(TRANSFORM manual REPLACE "^.*/([^/]+)$" "<file alias='\\1'>\\0</file>")
list(JOIN manual "" manual)
file(CONFIGURE OUTPUT manual.qrc CONTENT "<RCC><qresource prefix='/manual'>${manual}</qresource></RCC>")
target_sources(quid_gui PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/manual.qrc)

add_executable(quid-gui main.cpp)
target_link_libraries(quid-gui PRIVATE quid::gui)
quid_warnings(quid-gui)
set_property(TARGET quid_gui quid-gui APPEND PROPERTY COMPILE_DEFINITIONS QUID_VERSION="${PROJECT_VERSION}")

install(TARGETS quid-gui COMPONENT gui)
install(FILES quid-gui.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications COMPONENT gui)
install(FILES quid.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps COMPONENT gui)
