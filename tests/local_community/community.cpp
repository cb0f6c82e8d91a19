#include "quid/tests/local_community/community.hpp"

#include "quid/base/random.hpp"
#include "quid/daemon/services/server_folder.hpp"
#include "quid/tests/cash_fixtures/bank_key.hpp"

namespace quid::test {
namespace {

CommandLine followed_by(CommandLine words, CommandLine const& more) {
    words.insert(words.end(), more.begin(), more.end());
    return words;
}

} // namespace

QuidServer::~QuidServer() {
    if (process_ && std::uncaught_exceptions() > 0) {
        fmt::print(stderr, "The log of {}:\n{}", address, process_->err());
    }
}

void QuidServer::start() {
    process_.emplace(command(serving_words()));
    if (!eventually([&] { return !process_->running() || answers(); }) || !process_->running()) {
        throw std::runtime_error("a server did not start: " + process_->err());
    }
}

bool QuidServer::answers() {
    return process_->err().find("listens on") != std::string::npos;
}

Outcome QuidServer::stop(int signal_number) {
    return process().stop(signal_number);
}

CommandLine QuidServer::command(CommandLine words) const {
    words.insert(words.begin(), quid_program());
    return followed_by(std::move(words), {"--dir", dir});
}

rpc::Json QuidServer::json(CommandLine words) const {
    return rpc::Json::parse(quid(followed_by(std::move(words), {"--json"})));
}

MemberDaemon::MemberDaemon(bool started) {
    if (started) {
        start();
    }
}

CommandLine MemberDaemon::serving_words() const {
    return {"daemon", "--isolated", "--peer-port", std::to_string(port), "--rpc-port", std::to_string(rpc_port_)};
}

bool MemberDaemon::answers() {
    return rpc::Client(dir).call("wallet-get").has_value();
}

rpc::Json MemberDaemon::call(std::string_view method, rpc::Json const& arguments) const {
    return or_throw(rpc::Client(dir).call(method, arguments));
}

std::int64_t MemberDaemon::credits(std::string const& figure) const {
    return call("wallet-get").at(figure);
}

std::filesystem::path MemberDaemon::seed(std::filesystem::path const& content, CommandLine const& options) {
    auto torrent = files / fmt::format("{}.torrent", ++torrents_made_);
    quid(followed_by({"create", content, "-o", torrent}, options));
    quid({"add", torrent, "--save", content.parent_path(), "--wait"});
    return torrent;
}

void MemberDaemon::add(std::string const& torrent, MemberDaemon const& peer, CommandLine const& options) const {
    quid(followed_by({"add", torrent, "--save", downloads, "--peer", peer.address}, options));
}

rpc::Json MemberDaemon::torrent(std::string const& name) const {
    for (auto const& listed : json({"list"})) {
        if (listed.at("name") == name) {
            return listed;
        }
    }
    throw std::runtime_error("no torrent is named " + name);
}

void MemberDaemon::limit_download(int speed) const {
    call("session-set", {{"speed-limit-down", std::max(speed, 1)}, {"speed-limit-down-enabled", speed > 0}});
}

SeparateArbiter::SeparateArbiter() {
    quid({"arbiter", "init", "--listen", address});
    start();
}

LocalCommunity::LocalCommunity(CommunityOptions const& options) {
    services::BankPlan plan{{{"127.0.0.1", port}}, options.windows};
    if (options.arbiter != nullptr) {
        auto const description = or_throw(read_file(options.arbiter->dir / "arbiter.txt", 1 << 16));
        plan.arbiter = or_throw(community::parse_arbiter_description(as_text(description)));
    }
    or_throw(services::ServerFolder::create_bank(dir, plan, [] { return test_bank_key(); }));
    start();
}

std::string LocalCommunity::invite(std::int64_t credit) const {
    auto link = quid({"bank", "invite", "--credit", std::to_string(credit)});
    link.pop_back();
    return link;
}

MemberDaemon& LocalCommunity::add_member(std::int64_t credit) {
    auto& member = members_.emplace_back();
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

std::filesystem::path random_file(std::filesystem::path const& file, std::size_t bytes) {
    Bytes content(bytes);
    fill_random(content);
    create_directories(file.parent_path());
    or_throw(write_file(file, content, Readers::everyone));
    return file;
}

bool same_content(std::filesystem::path const& a, std::filesystem::path const& b) {
    return run({"diff", "--recursive", "--brief", a, b}).status == 0;
}

} // namespace quid::test
