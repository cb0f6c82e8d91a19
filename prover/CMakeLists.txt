# The program that makes and checks proofs about certificates. Nothing links it, so `quid` builds without Rust.
set(built ${CMAKE_CURRENT_BINARY_DIR}/release/quid-prover)
set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/quid-prover)
file(GLOB sources CONFIGURE_DEPENDS src/*.rs)
add_custom_command(OUTPUT ${program}
  COMMAND cargo build --quiet --release --locked --target-dir ${CMAKE_CURRENT_BINARY_DIR}
  COMMAND ${CMAKE_COMMAND} -E copy ${built} ${program}
  DEPENDS ${sources} Cargo.toml Cargo.lock
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Building quid-prover with cargo")
add_custom_target(quid-prover DEPENDS ${program})

foreach(component client development)
  install(PROGRAMS ${program} TYPE BIN COMPONENT ${component} OPTIONAL)
endforeach()
