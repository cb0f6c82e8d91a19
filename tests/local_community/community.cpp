#include "quid/tests/local_community/community.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/services/server_folder.hpp"
#include "quid/tests/cash_fixtures/bank_key.hpp"
#include "quid/tests/harness/sample_data.hpp"

namespace quid::test {
namespace {

CommandLine followed_by(CommandLine words, CommandLine const& more) {
    words.insert(words.end(), more.begin(), more.end());
    return words;
}

} // namespace

std::filesystem::path MemberDaemon::seed(std::filesystem::path const& content, CommandLine const& options) {
    auto torrent = create(content, options);
    quid({"add", torrent, "--save", content.parent_path(), "--wait"});
    return torrent;
}

void MemberDaemon::add(std::string const& torrent, Daemon const& source, CommandLine const& options) const {
    quid(followed_by({"add", torrent, "--save", downloads(), "--peer", source.peer()}, options));
}

Json MemberDaemon::torrent(std::string const& name) const {
    for (auto const& listed : quid_json({"list"})) {
        if (listed.at("name") == name) {
            return listed;
        }
    }
    throw std::runtime_error("no torrent is named " + name);
}

void MemberDaemon::limit_download(int speed) const {
    call("session-set", {{"speed-limit-down", std::max(speed, 1)}, {"speed-limit-down-enabled", speed > 0}});
}

OperatorServer::~OperatorServer() {
    if (process_ && std::uncaught_exceptions() > 0) {
        fmt::print(stderr, "The {} at {} logged:\n{}", role_, address(), process_->err());
    }
}

void OperatorServer::start(CommandLine const& options) {
    process_.emplace(with_dir(followed_by({role_, "serve"}, options)));
    auto const listens = [&] { return process_->err().find("listens on") != std::string::npos; };
    if (!eventually([&] { return !process_->running() || listens(); }) || !process_->running()) {
        throw std::runtime_error(fmt::format("the {} did not start: {}", role_, process_->err()));
    }
}

CommandLine OperatorServer::with_dir(CommandLine const& arguments) const {
    return followed_by(followed_by({quid_program()}, arguments), {"--dir", dir()});
}

Json OperatorServer::quid_json(CommandLine arguments) const {
    return Json::parse(quid(followed_by(std::move(arguments), {"--json"})));
}

SeparateArbiter::SeparateArbiter() : OperatorServer("arbiter") {
    quid({"arbiter", "init", "--listen", address()});
    start();
}

LocalCommunity::LocalCommunity(CommunityOptions const& options)
    : OperatorServer("bank"), uses_tracker_(options.uses_tracker) {
    services::BankPlan plan{{{options.host, port()}, {}, options.database}, options.windows};
    if (options.arbiter != nullptr) {
        plan.arbiter =
            or_throw(community::parse_arbiter_description(read_text(options.arbiter->dir() / "arbiter.txt")));
    }
    // As `quid bank init` does, but without the search for primes.
    or_throw(services::ServerFolder::create_bank(dir(), plan, test_bank_key));
    start();
    if (options.arbiter != nullptr && options.tells_arbiter) {
        options.arbiter->quid({"arbiter", "join", link()});
    }
}

std::string LocalCommunity::link() const {
    return std::string(trim(quid({"bank", "link"})));
}

std::string LocalCommunity::invite(std::int64_t credit) const {
    return std::string(trim(quid({"bank", "invite", "--credit", std::to_string(credit)})));
}

MemberDaemon& LocalCommunity::add_member(std::int64_t credit) {
    auto& member = members_.emplace_back();
    if (!uses_tracker_) {
        member.quid({"settings", "member-tracker-enabled", "false"});
    }
    member.quid({"join", invite(credit)});
    return member;
}

bool payments_settle(std::vector<MemberDaemon const*> const& members, Duration limit) {
    auto const settled = [&] {
        std::int64_t in_flight = 0;
        for (auto const* const member : members) {
            auto const wallet = member->call("wallet-get");
            if (wallet.at("promised") != 0 || wallet.at("undeposited") != 0) {
                return false;
            }
            in_flight += wallet.at("spent").get<std::int64_t>() - wallet.at("earned").get<std::int64_t>();
        }
        return in_flight == 0;
    };
    return eventually(settled, limit);
}

} // namespace quid::test
