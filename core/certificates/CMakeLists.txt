quid_library(certificates
  PUBLIC quid::base
  PRIVATE quid::zkp OpenSSL::Crypto PkgConfig::P11KIT tomlplusplus::tomlplusplus)

# A circuit has millions of terms, so even a build for debugging optimises these.
set_source_files_properties(circuit/circuit.cpp circuit/field.cpp PROPERTIES COMPILE_OPTIONS -O2)
