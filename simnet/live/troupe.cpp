#include "quid/simnet/live/troupe.hpp"

#include "quid/base/files.hpp"
#include "quid/daemon/rpc/schema/books.hpp"
#include "quid/daemon/rpc/schema/daemon.hpp"
#include "quid/daemon/rpc/schema/wallet.hpp"

#include <fstream>

namespace quid::sim {
namespace {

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
        await("withdrawing coins", [&, coins = std::int64_t{-1}]() mutable {
            auto const now = call(peer, api::GetWallet()).coins;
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
    await("starting a daemon", [&] { return actor.daemon.call(api::GetStats()).has_value(); });
    or_throw(actor.daemon.call(api::ChangeSettings()
                                   .set(&api::Settings::speed_limit_up, kilobytes(actor.plan->upload))
                                   .set(&api::Settings::speed_limit_down, kilobytes(actor.plan->download))));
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
    api::CreateTorrent request{.path = file, .piece_size = group.piece_bytes, .free = !scenario_.is_paid()};
    if (scenario_.is_paid()) {
        request.price = count(actors_[publishers.front()].plan->price);
    }
    api::GetCreation const question{call(publishers.front(), request)};
    std::optional<api::CreatedTorrent> made;
    await("making a torrent", [&] { return (made = call(publishers.front(), question).torrent).has_value(); });
    torrents_.push_back({made->summary.hash, made->metainfo});
    for (auto const peer : publishers) {
        call(peer, add_request(peer, torrent, file.parent_path()));
        await("checking a torrent", [&] { return is_complete(peer, torrent); });
    }
}

api::AddTorrent Troupe::add_request(std::size_t peer, std::size_t torrent, std::filesystem::path const& folder) const {
    api::AddTorrent request{.source = {.metainfo = torrents_[torrent].metainfo}, .folder = folder};
    if (scenario_.is_paid()) {
        request.choices.price = count(actors_[peer].plan->price);
        request.choices.max_price = count(actors_[peer].plan->max_price);
    }
    return request;
}

void Troupe::add(std::size_t peer, std::size_t torrent, std::vector<std::size_t> const& neighbours) {
    auto request = add_request(peer, torrent, actors_[peer].folder / "downloads");
    auto& peers = request.choices.peers.emplace();
    for (auto const neighbour : neighbours) {
        peers.push_back(fmt::format("127.0.0.1:{}", actors_[neighbour].port));
    }
    call(peer, request);
}

void Troupe::stop(std::size_t peer, std::size_t torrent) {
    call(peer, api::Act<api::Action::stop>{torrents_[torrent].hash});
}

bool Troupe::is_complete(std::size_t peer, std::size_t torrent) {
    api::GetTorrents const request{torrents_[torrent].hash, {&api::TorrentFields::progress}};
    return call(peer, request).torrents.at(0).progress == 1;
}

void Troupe::read_traffic(std::size_t peer, PeerResult& result) {
    using Field = api::TorrentFields;
    auto const reply = call(
        peer, api::GetTorrents{api::Selection::all(),
                               {&Field::uploaded, &Field::downloaded, &Field::bought_bytes, &Field::bartered_bytes}});
    auto const sum = [&](std::int64_t Field::* field) {
        std::int64_t bytes = 0;
        for (auto const& torrent : reply.torrents) {
            bytes += torrent.*field;
        }
        return bytes;
    };
    result.given_bytes = sum(&Field::uploaded);
    result.uploaded_bytes = static_cast<double>(result.given_bytes);
    result.received_bytes = sum(&Field::downloaded);
    result.bought_bytes = sum(&Field::bought_bytes);
    result.bartered_bytes = sum(&Field::bartered_bytes);
}

Wealth Troupe::wealth(std::size_t peer) {
    auto const wallet = call(peer, api::GetWallet());
    return {Credits{wallet.total}, Credits{wallet.at_bank + wallet.coins}};
}

MoneyAudit Troupe::audit() {
    // A payment on its way is in no wallet, and a withdrawal in two places, so one count proves nothing.
    constexpr Duration longest_wait = std::chrono::seconds(30);
    MoneyAudit money;
    await("counting the money", [&, limit = wall_clock() + longest_wait] {
        auto const books = or_throw(
            stage_.run({"bank", "audit", "--dir", bank_, "--json"}).and_then(api::parse_output<api::BankBooks>));
        money = {.granted = Credits{books.granted},
                 .balances = Credits{books.in_accounts},
                 .outstanding = Credits{books.in_coins},
                 .deposits = books.deposits,
                 .double_spends = books.double_spends,
                 .claims = books.claims.value()};
        bool is_settled = true;
        for (std::size_t peer = 0; peer < actors_.size(); ++peer) {
            auto const wallet = call(peer, api::GetWallet());
            money.held += Credits{wallet.total};
            is_settled = is_settled && wallet.undeposited == 0;
        }
        return (is_settled && money.check()) || wall_clock() > limit;
    });
    return money;
}

} // namespace quid::sim
