#include "quid/simnet/live/troupe.hpp"

#include "quid/base/files.hpp"

#include <fstream>

namespace quid::sim {
namespace {

using nlohmann::json;

constexpr Duration stage_patience = std::chrono::minutes(5);

void write_pieces(std::filesystem::path const& file, TorrentGroup const& group, Dice& dice) {
    create_directories(file.parent_path());
    std::ofstream out(file, std::ios::binary);
    Bytes piece(group.piece_bytes);
    for (std::size_t index = 0; index < group.pieces; ++index) {
        dice.fill(piece);
        out << as_text(piece);
    }
    or_throw(out.flush() ? Result<>() : file_error("write", file));
}

} // namespace

Troupe::Troupe(Scenario const& scenario, Cast const& cast, Stage& stage, Progress const& progress)
    : scenario_(scenario), stage_(stage), bank_(stage.path("bank")) {
    auto const report = [&](std::string const& text) { progress ? progress(0, text) : void(); };
    if (scenario.is_paid()) {
        report("making the bank's key");
        start_bank();
    }
    for (auto const& peer : cast.peers) {
        start_daemon(scenario.classes[peer.peer_class]);
    }
    for (std::size_t peer = 0; peer < actors_.size(); ++peer) {
        report(fmt::format("preparing daemon {} of {}", peer + 1, actors_.size()));
        prepare(actors_[peer]);
    }
    Dice contents(0);
    for (std::size_t torrent = 0; torrent < cast.torrents.size(); ++torrent) {
        publish(scenario.torrents[cast.torrents[torrent].group], cast.publishers[torrent], contents);
    }
    // As in virtual time, members have their first coins before the run.
    for (std::size_t peer = 0; scenario.is_paid() && peer < actors_.size(); ++peer) {
        auto changed = wall_clock();
        await("withdrawing coins", [&, coins = json()]() mutable {
            auto const now = call(peer, "wallet-get", {}).at("coins");
            changed = std::exchange(coins, now) == now ? changed : wall_clock();
            return wall_clock() - changed > Duration(peer + 1 == actors_.size() ? 2000 : 100);
        });
    }
}

void Troupe::await(std::string_view what, std::function<bool()> const& done) {
    or_throw(stage_.wait_until([&, limit = wall_clock() + stage_patience] {
        or_throw(wall_clock() < limit ? Result<>() : fail("the live run is stuck at {}", what));
        return done();
    }));
}

json Troupe::call(std::size_t peer, std::string_view method, json const& arguments) {
    return or_throw(stage_.call(actors_[peer].folder, method, arguments));
}

void Troupe::start_bank() {
    auto const& windows = scenario_.community.windows;
    or_throw(stage_.run({"bank", "init", "--dir", bank_, "--listen",
                         fmt::format("127.0.0.1:{}", or_throw(stage_.free_port())), "--claim-window",
                         fmt::format("{}ms", windows.claim.count()), "--complaint-window",
                         fmt::format("{}ms", windows.complaint.count())}));
    or_throw(stage_.serve({"bank", "serve", "--dir", bank_}));
}

void Troupe::start_daemon(PeerClass const& plan) {
    auto const& actor = actors_.emplace_back(
        Actor{&plan, stage_.path(fmt::format("peer-{}", actors_.size())), or_throw(stage_.free_port())});
    or_throw(stage_.serve({"daemon", "--dir", actor.folder, "--isolated", "--peer-port", std::to_string(actor.port),
                           "--rpc-port", std::to_string(or_throw(stage_.free_port()))}));
}

void Troupe::prepare(Actor const& actor) {
    auto const kilobytes = [](std::int64_t rate) { return (rate + 500) / 1000; };
    await("starting a daemon", [&] { return stage_.call(actor.folder, "session-get", {}).has_value(); });
    or_throw(stage_.call(actor.folder, "session-set",
                         {{"speed-limit-up", kilobytes(actor.plan->upload)},
                          {"speed-limit-up-enabled", true},
                          {"speed-limit-down", kilobytes(actor.plan->download)},
                          {"speed-limit-down-enabled", true}}));
    if (scenario_.is_paid()) {
        auto const link =
            or_throw(stage_.run({"bank", "invite", "--dir", bank_, "--credit", fmt::format("{}", actor.plan->credit)}));
        // The bank may not be listening yet, and an invite works until it is used.
        auto joined = Result<std::string>();
        await("joining", [&, tries = 0]() mutable {
            joined = stage_.run({"join", "--dir", actor.folder, link});
            return joined || ++tries == 20;
        });
        or_throw(joined);
    }
}

void Troupe::publish(TorrentGroup const& group, std::vector<std::size_t> const& publishers, Dice& dice) {
    auto const torrent = torrents_.size();
    auto const file = stage_.path("published") / fmt::format("{}-{}", group.name, torrent);
    write_pieces(file, group, dice);
    json request{{"path", file.string()}, {"pieceSize", group.piece_bytes}};
    request.update(scenario_.is_paid() ? json{{"price", count(actors_[publishers.front()].plan->price)}}
                                       : json{{"free", true}});
    auto const job = call(publishers.front(), "torrent-create", request);
    json made;
    await("making a torrent",
          [&] { return (made = call(publishers.front(), "torrent-create-status", job)).at("done") == true; });
    torrents_.push_back({made.at("hashString"), made.at("metainfo")});
    for (auto const peer : publishers) {
        call(peer, "torrent-add", add_request(peer, torrent, file.parent_path()));
        await("checking a torrent", [&] { return is_complete(peer, torrent); });
    }
}

json Troupe::add_request(std::size_t peer, std::size_t torrent, std::filesystem::path const& folder) const {
    json request{{"metainfo", torrents_[torrent].metainfo}, {"download-dir", folder.string()}};
    if (scenario_.is_paid()) {
        request.update(
            {{"price", count(actors_[peer].plan->price)}, {"maxPrice", count(actors_[peer].plan->max_price)}});
    }
    return request;
}

void Troupe::add(std::size_t peer, std::size_t torrent, std::vector<std::size_t> const& neighbours) {
    auto request = add_request(peer, torrent, actors_[peer].folder / "downloads");
    for (auto const neighbour : neighbours) {
        request["peers"].push_back(fmt::format("127.0.0.1:{}", actors_[neighbour].port));
    }
    call(peer, "torrent-add", request);
}

void Troupe::stop(std::size_t peer, std::size_t torrent) {
    call(peer, "torrent-stop", {{"ids", torrents_[torrent].hash}});
}

bool Troupe::is_complete(std::size_t peer, std::size_t torrent) {
    auto const reply =
        call(peer, "torrent-get", {{"ids", torrents_[torrent].hash}, {"fields", json::array({"percentDone"})}});
    return reply.at("torrents").at(0).at("percentDone") == 1;
}

void Troupe::read_traffic(std::size_t peer, PeerResult& result) {
    auto const reply =
        call(peer, "torrent-get", {{"fields", {"uploadedEver", "downloadedEver", "boughtBytes", "barteredBytes"}}});
    auto const sum = [&](char const* field) {
        std::int64_t bytes = 0;
        for (auto const& torrent : reply.at("torrents")) {
            bytes += torrent.at(field).get<std::int64_t>();
        }
        return bytes;
    };
    result.given_bytes = sum("uploadedEver");
    result.uploaded_bytes = static_cast<double>(result.given_bytes);
    result.received_bytes = sum("downloadedEver");
    result.bought_bytes = sum("boughtBytes");
    result.bartered_bytes = sum("barteredBytes");
}

Wealth Troupe::wealth(std::size_t peer) {
    auto const wallet = call(peer, "wallet-get", {});
    return {wallet.at("total"), wallet.at("account").get<Credits>() + wallet.at("coins").get<Credits>()};
}

MoneyAudit Troupe::audit() {
    // A payment on its way is in no wallet, and a withdrawal in two places, so one count proves nothing.
    constexpr Duration longest_wait = std::chrono::seconds(30);
    MoneyAudit money;
    await("counting the money", [&, limit = wall_clock() + longest_wait] {
        auto const books = json::parse(or_throw(stage_.run({"bank", "audit", "--dir", bank_, "--json"})));
        money = {.granted = books.at("granted"),
                 .balances = books.at("balances"),
                 .outstanding = books.at("outstanding"),
                 .deposits = books.at("deposits"),
                 .double_spends = books.at("double_spends"),
                 .claims = books.at("disputes")};
        bool is_settled = true;
        for (std::size_t peer = 0; peer < actors_.size(); ++peer) {
            auto const wallet = call(peer, "wallet-get", {});
            money.held += wallet.at("total").get<Credits>();
            is_settled = is_settled && wallet.at("undeposited") == 0;
        }
        return (is_settled && money.check()) || wall_clock() > limit;
    });
    return money;
}

} // namespace quid::sim
