# The one place that wires the layers together.
quid_library(cli PRIVATE
  quid::node
  quid::rpc
  quid::services
  quid::web
  quid::zkp
  quid::simnet
  CLI11::CLI11
  spdlog::spdlog
)
target_compile_definitions(quid_cli PRIVATE QUID_VERSION="${PROJECT_VERSION}")

# main() is in the library, with the commands.
add_executable(quid $<TARGET_OBJECTS:quid_cli>)
target_link_libraries(quid PRIVATE quid::cli)
add_custom_command(TARGET quid POST_BUILD
  COMMAND quid man > quid.1
  COMMAND quid completion bash > quid.bash
  COMMAND quid completion fish > quid.fish
  WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
