#include "quid/tests/postgres/postgres.hpp"

#include "quid/base/text.hpp"

#include <unistd.h>

namespace quid::test {

Postgres::Postgres() : programs_(trim(output_of({"pg_config", "--bindir"}))) {
    if (geteuid() == 0) {
        output_of({"chown", "postgres", folder_.path()});
    }
    output_of(command("initdb", {"--auth=trust", "--username=quid", "--no-sync", "--no-locale", "--encoding=UTF8",
                                 folder_ / "data"}));
    start();
}

Postgres::~Postgres() {
    if (server_) {
        crash();
    }
}

CommandLine Postgres::command(std::string const& program, CommandLine const& arguments) const {
    // PostgreSQL refuses to run as root.
    auto words = geteuid() == 0 ? CommandLine{"setpriv", "--reuid=postgres", "--regid=postgres", "--clear-groups",
                                              "--pdeathsig=QUIT"}
                                : CommandLine{};
    words.push_back(programs_ + "/" + program);
    words.insert(words.end(), arguments.begin(), arguments.end());
    return words;
}

void Postgres::start() {
    server_.emplace(command("postgres", {"-D", folder_ / "data", "-k", folder_.path(), "-h", "", "-p", "5432"}));
    if (!eventually([&] {
            return server_->err().find("ready to accept connections") != std::string::npos || !server_->running();
        }) ||
        !server_->running()) {
        throw std::runtime_error("PostgreSQL did not start: " + server_->err());
    }
}

void Postgres::crash() {
    server_->stop(SIGQUIT);
    server_.reset();
}

store::PostgresUrl Postgres::new_database() {
    auto const name = fmt::format("community{}", ++databases_);
    output_of({programs_ + "/createdb", "-h", folder_.path(), "-p", "5432", "-U", "quid", name});
    return {fmt::format("postgresql://quid@/{}?host={}&port=5432", name, folder_.path().string())};
}

} // namespace quid::test
