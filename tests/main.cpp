#define CATCH_CONFIG_RUNNER
#include "quid/tests/support/catch.hpp"

int main(int argc, char** argv) {
    // No program under test must find the keyring of the user who runs it.
    setenv("DBUS_SESSION_BUS_ADDRESS", "disabled:", 1);
    unsetenv("CREDENTIALS_DIRECTORY");
    Catch::Session session;
    // Catch2 v3 would draw one. Other seeds are a matter of --rng-seed.
    session.configData().rngSeed = 0;
    return session.run(argc, argv);
}
