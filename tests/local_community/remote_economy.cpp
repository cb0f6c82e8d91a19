#include "quid/tests/local_community/remote_economy.hpp"

#include "quid/daemon/services/server_folder.hpp"

namespace quid::test {

RemoteEconomy::RemoteEconomy(CommunityOptions const& options) : community(options) {
    auto const server = or_throw(services::ServerFolder::open(community.dir(), services::ServerRole::bank));
    auto const parameters = or_throw(server.open_stores()).bank->parameters();
    settings = {parameters.bank, parameters.arbiter, parameters.windows};
    now = wall_clock();
    arbiter_feed = [this](ByteView request) { return links_.read_arbiter_feed(settings.arbiter.server, request); };
}

Purser& RemoteEconomy::add_remote_member(std::int64_t credit) {
    auto& member = add_wallet();
    member.intercept = [this](ByteView request) { return ask(community.port(), request); };
    or_throw(member->join(now, or_throw(community::parse_link(community.invite(credit)))));
    member.settle();
    return member;
}

Process& RemoteEconomy::add_server(std::uint16_t port, CommandLine const& launcher) {
    auto command = launcher;
    command.insert(command.end(), {quid_program(), "bank", "serve", "--dir", community.dir(), "--listen",
                                   fmt::format("127.0.0.1:{}", port)});
    auto& server = servers_.emplace_back(command);
    if (!eventually([&] { return server.err().find("listens on") != std::string::npos; })) {
        throw std::runtime_error("the bank did not start: " + server.err());
    }
    return server;
}

Result<Bytes> RemoteEconomy::ask(std::uint16_t port, ByteView request) {
    return links_.ask_bank(fmt::format("https://127.0.0.1:{}", port), settings.server.pin, request,
                           wallet::Asker::anyone);
}

} // namespace quid::test
