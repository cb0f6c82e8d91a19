#include "village.hpp"

#include "quid/base/text.hpp"
#include "quid/tests/harness/wrong_clock.hpp"

namespace quid::test {
namespace {

std::chrono::sys_seconds real_time() {
    return std::chrono::floor<std::chrono::seconds>(wall_clock());
}

} // namespace

Village::Village() = default;

Village::~Village() {
    if (bank_ && std::uncaught_exceptions() > 0) {
        fmt::print(stderr, "The bank logged:\n{}", bank_->err());
    }
}

void Village::set_clock(std::chrono::sys_seconds time) {
    clock_offset_ = time - real_time();
}

std::chrono::sys_seconds Village::clock() const {
    return real_time() + clock_offset_;
}

CommandLine Village::environment() const {
    std::string routes = "QUID_ROUTES=";
    for (auto const& [from, to] : routes_) {
        routes += fmt::format("{} {} ", from, to);
    }
    auto command = with_clock_ahead(fmt::format("{:+}", clock_offset_.count()), QUID_REROUTING);
    command.push_back(routes);
    return command;
}

CommandLine Village::bank_command(CommandLine const& arguments) const {
    auto command = environment();
    command.insert(command.end(), {quid_program(), "bank"});
    command.insert(command.end(), arguments.begin(), arguments.end());
    command.insert(command.end(), {"--dir", bank_dir()});
    return command;
}

void Village::start_bank() {
    bank_.emplace(bank_command({"serve", "--listen", fmt::format("127.0.0.1:{}", bank_port_)}));
    wait_until("the bank listens", [&] {
        if (!bank_->running()) {
            throw std::runtime_error("the bank did not start: " + bank_->err());
        }
        return bank_->err().find("listens on") != std::string::npos;
    });
}

Outcome Village::try_to_serve() const {
    return run(bank_command({"serve", "--listen", fmt::format("127.0.0.1:{}", bank_port_)}));
}

void Village::stop_bank(int signal_number) {
    bank_.value().stop(signal_number);
}

std::string Village::bank(CommandLine const& arguments) const {
    // Some commands search for primes.
    return std::string(trim(output_of(bank_command(arguments), std::chrono::minutes(10))));
}

Daemon& Village::member(std::string const& name) {
    return members_.try_emplace(name, Daemon::Start::later).first->second;
}

void Village::start(std::string const& name) {
    auto wrapper = environment();
    wrapper.insert(wrapper.begin() + 1, {"-C", member(name).dir().parent_path()});
    member(name).start(wrapper);
}

void Village::restart_at(std::chrono::sys_seconds time, std::vector<std::string> const& names,
                         std::function<void()> const& meanwhile) {
    for (auto const& name : names) {
        member(name).stop();
    }
    stop_bank();
    meanwhile();
    set_clock(time);
    start_bank();
    for (auto const& name : names) {
        start(name);
    }
}

Json Village::describe_bank() const {
    Json facts;
    for (auto const* const command : {"accounts", "invites", "supply", "audit"}) {
        facts[command] = Json::parse(bank({command, "--json"}));
    }
    return facts;
}

Json Village::describe(std::string const& name) {
    auto const& daemon = member(name);
    Json facts{{"phrase", daemon.call("wallet-phrase")}, {"history", daemon.call("wallet-history").at("lines")}};
    auto const wallet = daemon.call("wallet-get");
    for (auto const* const figure : {"total", "account", "coins", "promised", "undeposited", "spent", "earned",
                                     "community", "bank", "account_number", "frozen", "debt"}) {
        facts["wallet"][figure] = wallet.at(figure);
    }
    auto const settings = daemon.quid_json({"settings"});
    for (auto const& [setting, value] : settings.items()) {
        if (setting != "peer-port") {
            facts["settings"][setting] = value;
        }
    }
    facts["torrents"] = torrents_of(
        daemon,
        split("id hashString totalSize downloadDir addedDate queuePosition labels trackerList wanted priorities "
              "sequentialDownload downloadLimit downloadLimited uploadLimit uploadLimited peer-limit "
              "seedRatioMode seedRatioLimit seedIdleMode seedIdleLimit seedTimeMode seedTimeLimit mode "
              "ownPrice ownMaxPrice ownBudget freeRate spent earned boughtBytes soldBytes barteredBytes "
              "barteredAwayBytes",
              ' '));
    auto const states = torrents_of(daemon, {"state"});
    for (auto const& [torrent, shown] : states.items()) {
        facts["torrents"][torrent]["paused"] = shown.at("state") == "paused";
    }
    return facts;
}

Json torrents_of(Daemon const& member, std::vector<std::string> fields) {
    fields.emplace_back("name");
    auto const reply = member.call("torrent-get", {{"fields", fields}});
    auto by_name = Json::object();
    for (auto const& torrent : reply.at("torrents")) {
        by_name[torrent.at("name").get<std::string>()] = torrent;
    }
    return by_name;
}

void wait_until(std::string_view what, std::function<bool()> const& condition) {
    if (!eventually(condition)) {
        throw std::runtime_error(fmt::format("this did not happen: {}", what));
    }
}

} // namespace quid::test
