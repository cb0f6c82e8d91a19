#pragma once

#include "quid/store/place.hpp"
#include "quid/tests/support/process.hpp"

namespace quid::test {

/// A throw-away PostgreSQL server, which listens only on a socket in a private folder.
class Postgres {
public:
    Postgres();
    Postgres(Postgres const&) = delete;
    Postgres& operator=(Postgres const&) = delete;
    ~Postgres();

    [[nodiscard]] store::PostgresUrl new_database();
    /// Stops without a checkpoint, as in a crash.
    void crash();
    void start();

private:
    [[nodiscard]] CommandLine command(std::string const& program, CommandLine const& arguments) const;

    TempFolder folder_;
    std::string programs_;
    std::optional<Process> server_;
    int databases_ = 0;
};

} // namespace quid::test
