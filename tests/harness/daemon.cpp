#include "quid/tests/harness/daemon.hpp"

#include "quid/tests/harness/sample_data.hpp"

namespace quid::test {

Daemon::Daemon(Start when) {
    if (when == Start::now) {
        start();
    }
}

Daemon::~Daemon() {
    if (process_ && std::uncaught_exceptions() > 0) {
        fmt::print(stderr, "The daemon at {} logged:\n{}", peer(), process_->err());
    }
}

CommandLine Daemon::command_line() const {
    auto command = with_dir(
        {"daemon", "--isolated", "--peer-port", std::to_string(peer_port_), "--rpc-port", std::to_string(rpc_port_)});
    command.insert(command.begin(), {"env", "HOME=" + home_.path().string()});
    return command;
}

void Daemon::start(CommandLine wrapper) {
    std::ranges::copy(command_line(), std::back_inserter(wrapper));
    process_.emplace(wrapper);
    if (!eventually([&] { return !process_->running() || try_call("port-test"); }) || !process_->running()) {
        throw std::runtime_error("the daemon did not start: " + process_->err());
    }
}

Outcome Daemon::stop(int signal_number) {
    return process_->stop(signal_number);
}

void Daemon::restart(int signal_number) {
    if (auto const outcome = stop(signal_number); signal_number == SIGTERM && outcome.status != 0) {
        throw std::runtime_error(fmt::format("the daemon ended with status {}: {}", outcome.status, outcome.err));
    }
    start();
}

void Daemon::write_settings(std::string_view toml) const {
    write_text(dir() / "settings.toml", toml);
}

std::string Daemon::peer() const {
    return fmt::format("127.0.0.1:{}", peer_port_);
}

CommandLine Daemon::with_dir(CommandLine const& arguments) const {
    CommandLine command{quid_program()};
    std::ranges::copy(arguments, std::back_inserter(command));
    command.insert(command.end(), {"--dir", dir()});
    return command;
}

Outcome Daemon::try_quid(CommandLine const& arguments) const {
    return run(with_dir(arguments));
}

std::string Daemon::quid(CommandLine const& arguments) const {
    return output_of(with_dir(arguments));
}

Json Daemon::quid_json(CommandLine arguments) const {
    arguments.emplace_back("--json");
    return Json::parse(quid(arguments));
}

Result<Json> Daemon::try_call(std::string_view method, Json const& arguments) const {
    return client_.call(method, arguments);
}

Json Daemon::call(std::string_view method, Json const& arguments) const {
    return or_throw(try_call(method, arguments));
}

Json Daemon::field(Json const& id, std::string const& name) const {
    return call("torrent-get", {{"ids", id}, {"fields", {name}}}).at("torrents").at(0).at(name);
}

void Daemon::await(Json const& id, std::string const& name, Json const& value) const {
    if (!eventually([&] { return field(id, name) == value; })) {
        throw std::runtime_error(fmt::format("{} of torrent {} is {}, not {}:\n{}", name, id.dump(),
                                             field(id, name).dump(), value.dump(), quid({"list"})));
    }
}

std::size_t Daemon::torrent_count() const {
    return call("session-stats").at("torrentCount");
}

std::filesystem::path Daemon::create(std::filesystem::path const& data, CommandLine const& options) {
    auto file = home_ / fmt::format("created-{}.torrent", ++created_);
    CommandLine command{"create", data, "-o", file};
    std::ranges::copy(options, std::back_inserter(command));
    quid(command);
    return file;
}

} // namespace quid::test
