#include "quid/simnet/live/live.hpp"

#include "quid/base/text.hpp"
#include "quid/simnet/live/troupe.hpp"
#include "quid/simnet/report/statistics.hpp"
#include "quid/simnet/strategies/strategy.hpp"

#include <bit>
#include <ranges>

namespace quid::sim {
namespace {

constexpr std::size_t max_live_peers = 100;
constexpr Duration completion_poll{250};
/// A sample asks every daemon, which must not crowd out their work.
constexpr Duration shortest_live_sample = std::chrono::seconds(2);

/// What the users do, on a clock that follows the real one.
class Performance {
public:
    Performance(Scenario const& scenario, std::uint64_t seed, Stage& stage, Progress const& progress)
        : scenario_(scenario), stage_(stage), progress_(progress), dice_(seed), cast_(scenario, dice_),
          troupe_(scenario, cast_, stage, progress), users_(cast_.peers.size()), swarms_(cast_.torrents.size()),
          results_{.seed = seed, .is_live = true} {}

    Results play() {
        schedule();
        began_ = wall_clock();
        or_throw(stage_.wait_until([&] {
            while (clock_.step(Clock::start + std::min(wall_clock() - began_, scenario_.duration))) {
            }
            return downloaders_ == 0 || clock_.elapsed() >= scenario_.duration;
        }));
        for (std::size_t peer = 0; peer < users_.size(); ++peer) {
            revive(peer);
        }
        troupe_.await("restarting a daemon", [&] {
            return std::ranges::all_of(std::views::iota(std::size_t{0}, users_.size()),
                                       std::bind_front(&Performance::has_recovered, this));
        });
        take_sample();
        results_.length = clock_.elapsed();
        results_.totals = results_.samples.back().totals;
        results_.totals.faults = faults_;
        if (scenario_.is_paid()) {
            settle();
        }
        results_.peers = cast_.peers;
        results_.torrents = cast_.torrents;
        return results_;
    }

private:
    struct User {
        std::set<std::size_t> torrents;
        std::size_t downloads = 0;
        std::size_t swarms = 0;
        bool is_downloading = false;
        bool has_stopped = false;
        Integral presence;
        /// From a fault until its daemon answers again.
        bool is_down = false;
        /// Until it is revived.
        std::optional<FaultKind> fault;
        /// The swarms that the fault took it out of, and whether it had each whole.
        std::map<std::size_t, bool> left;
        /// What its user does once it is back.
        std::vector<Clock::Event> backlog;
        /// As last read.
        Wealth wealth;
    };
    struct LiveSwarm {
        /// Whether each has the whole torrent.
        std::map<std::size_t, bool> present;
        Integral seeded;
    };

    [[nodiscard]] PeerClass const& plan_of(std::size_t peer) const {
        return scenario_.classes[cast_.peers[peer].peer_class];
    }

    void schedule() {
        for (std::size_t torrent = 0; torrent < cast_.torrents.size(); ++torrent) {
            for (auto const peer : cast_.publishers[torrent]) {
                users_[peer].torrents.insert(torrent);
                at_own_pace(peer, std::max(cast_.torrents[torrent].published, cast_.peers[peer].arrived),
                            [this, peer, torrent] { seed(peer, torrent); });
            }
        }
        for (std::size_t peer = 0; peer < users_.size(); ++peer) {
            ++downloaders_;
            clock_.after(cast_.peers[peer].arrived, [this, peer] {
                cast_.peers[peer].has_arrived = true;
                start_download(peer);
            });
        }
        clock_.after({}, [this] { keep_sampling(); });
        for (auto const& strike : cast_.strikes) {
            at_own_pace(strike.peer, strike.time, [this, strike] { suffer(strike); });
        }
        for (auto const& outage : scenario_.is_paid() ? scenario_.outages : std::vector<Outage>()) {
            for (auto const time : {outage.from, outage.until}) {
                clock_.after(time, [this] { review_servers(); });
            }
        }
    }

    void review_servers() {
        auto const now = clock_.elapsed();
        troupe_.set_servers_up(std::ranges::none_of(
            scenario_.outages, [&](Outage const& outage) { return outage.from <= now && now < outage.until; }));
    }

    /// After the delay, or else when the peer has recovered.
    void at_own_pace(std::size_t peer, Duration delay, Clock::Event event) {
        clock_.after(delay, [this, peer, event = std::move(event)] {
            users_[peer].is_down ? users_[peer].backlog.push_back(event) : event();
        });
    }

    static std::vector<std::size_t> keys_of(std::map<std::size_t, bool> const& map) {
        auto const keys = std::views::keys(map);
        return {keys.begin(), keys.end()};
    }

    void suffer(Strike const& strike) {
        auto& user = users_[strike.peer];
        ++faults_;
        for (auto const torrent : user.torrents) {
            if (auto const found = swarms_[torrent].present.find(strike.peer);
                found != swarms_[torrent].present.end()) {
                user.left.emplace(torrent, found->second);
                set_presence(strike.peer, torrent, std::nullopt);
            }
        }
        troupe_.strike(strike.peer, strike.kind, keys_of(user.left));
        user.is_down = true;
        user.fault = strike.kind;
        if (strike.lasts < forever) {
            clock_.after(strike.lasts, [this, peer = strike.peer] {
                revive(peer);
                await_recovery(peer);
            });
        } else {
            stop_downloading(user);
        }
    }

    void revive(std::size_t peer) {
        if (auto const fault = std::exchange(users_[peer].fault, std::nullopt)) {
            troupe_.revive(peer, *fault, keys_of(users_[peer].left));
        }
    }

    void await_recovery(std::size_t peer) {
        if (!has_recovered(peer)) {
            clock_.after(completion_poll, [this, peer] { await_recovery(peer); });
        }
    }

    /// Takes up the peer's life again, if its daemon answers.
    bool has_recovered(std::size_t peer) {
        auto& user = users_[peer];
        if (user.is_down && troupe_.answers(peer)) {
            user.is_down = false;
            for (auto const& [torrent, is_complete] : std::exchange(user.left, {})) {
                troupe_.introduce(peer, torrent, draw_neighbours(peer, torrent));
                set_presence(peer, torrent, is_complete);
            }
            for (auto& event : std::exchange(user.backlog, {})) {
                at_own_pace(peer, {}, std::move(event));
            }
        }
        return !user.is_down;
    }

    void stop_downloading(User& user) { downloaders_ -= std::exchange(user.has_stopped, true) ? 0 : 1; }

    std::vector<std::size_t> draw_neighbours(std::size_t peer, std::size_t torrent) {
        auto neighbours = keys_of(swarms_[torrent].present);
        std::erase(neighbours, peer);
        dice_.shuffle(neighbours);
        neighbours.resize(std::min(neighbours.size(), plan_of(peer).connections));
        return neighbours;
    }

    void set_presence(std::size_t peer, std::size_t torrent, std::optional<bool> is_complete) {
        auto& [present, seeded] = swarms_[torrent];
        auto& user = users_[peer];
        user.swarms -= present.erase(peer);
        if (is_complete) {
            present.emplace(peer, *is_complete);
            ++user.swarms;
        }
        bool const has_seed = std::ranges::any_of(present, [](auto const& entry) { return entry.second; });
        seeded.change_rate(clock_.now(), (has_seed ? 1 : 0) - seeded.rate());
        user.presence.change_rate(clock_.now(), (user.swarms > 0 ? 1 : 0) - user.presence.rate());
    }

    void leave(std::size_t peer, std::size_t torrent) {
        troupe_.stop(peer, torrent);
        set_presence(peer, torrent, std::nullopt);
    }

    void seed(std::size_t peer, std::size_t torrent) {
        set_presence(peer, torrent, true);
        at_own_pace(peer, cast_.peers[peer].seed_for, [this, peer, torrent] { leave(peer, torrent); });
    }

    void start_download(std::size_t peer) {
        auto& user = users_[peer];
        auto const is_new = [&](std::size_t torrent) { return !user.torrents.contains(torrent); };
        if (user.downloads == plan_of(peer).downloads || user.torrents.size() == swarms_.size()) {
            return stop_downloading(user);
        }
        auto const torrent = cast_.draw_torrent(scenario_, clock_.elapsed(), dice_, is_new);
        if (!torrent) {
            return at_own_pace(peer, completion_poll, [this, peer] { start_download(peer); });
        }
        auto const& present = swarms_[*torrent].present;
        bool const orphaned =
            std::ranges::none_of(cast_.publishers[*torrent], [&](std::size_t id) { return present.contains(id); });
        troupe_.add(peer, *torrent, draw_neighbours(peer, *torrent));
        user.torrents.insert(*torrent);
        user.is_downloading = true;
        ++user.downloads;
        set_presence(peer, *torrent, false);
        results_.downloads.push_back({peer, *torrent, clock_.elapsed(), std::nullopt, orphaned});
        watch(results_.downloads.size() - 1);
        announce_later(peer, *torrent);
    }

    /// As a tracker would, it names new neighbours to a downloader who has got nothing for a whole interval.
    void announce_later(std::size_t peer, std::size_t torrent) {
        auto const& received = cast_.peers[peer].received_bytes;
        at_own_pace(peer, scenario_.network.announce_interval, [this, peer, torrent, &received, before = received] {
            auto const& present = swarms_[torrent].present;
            if (auto const found = present.find(peer); found != present.end() && !found->second) {
                if (received == before) {
                    troupe_.introduce(peer, torrent, draw_neighbours(peer, torrent));
                }
                announce_later(peer, torrent);
            }
        });
    }

    void watch(std::size_t index) {
        auto& download = results_.downloads[index];
        auto const peer = download.peer;
        // By the real clock, which ours falls behind while a daemon is slow to answer.
        auto const taken = wall_clock() - began_ - download.started;
        if (troupe_.is_complete(peer, download.torrent)) {
            download.took = taken;
            seed(peer, download.torrent);
        } else if (taken >= plan_of(peer).give_up_after) {
            leave(peer, download.torrent);
        } else {
            return at_own_pace(peer, completion_poll, [this, index] { watch(index); });
        }
        users_[peer].is_downloading = false;
        bool const has_more = users_[peer].downloads < plan_of(peer).downloads;
        at_own_pace(peer, has_more ? dice_.exponential(plan_of(peer).pause) : Duration(),
                    [this, peer] { start_download(peer); });
    }

    void keep_sampling() {
        take_sample();
        clock_.after(std::max(scenario_.sample_interval, shortest_live_sample), [this] { keep_sampling(); });
    }

    void read(std::size_t peer) {
        if (users_[peer].is_down) {
            return;
        }
        troupe_.read_traffic(peer, cast_.peers[peer]);
        if (scenario_.is_paid()) {
            users_[peer].wealth = troupe_.wealth(peer);
            troupe_.read_bans(peer);
        }
    }

    void take_sample() {
        Sample sample{.time = clock_.elapsed()};
        std::vector<Wealth> wealth;
        for (std::size_t peer = 0; peer < users_.size(); ++peer) {
            auto& result = cast_.peers[peer];
            read(peer);
            result.seconds_present = users_[peer].presence.until(clock_.now());
            sample.totals.uploaded_bytes += result.uploaded_bytes;
            sample.totals.upload_capacity_bytes += result.seconds_present * static_cast<double>(result.upload);
            sample.totals.delivered_bytes += result.received_bytes;
            (users_[peer].is_downloading ? sample.downloading : sample.seeding) += users_[peer].swarms > 0 ? 1 : 0;
            if (scenario_.is_paid() && result.has_arrived) {
                wealth.push_back(users_[peer].wealth);
            }
        }
        for (std::size_t torrent = 0; torrent < swarms_.size(); ++torrent) {
            cast_.torrents[torrent].seconds_seeded = swarms_[torrent].seeded.until(clock_.now());
            sample.seeded_torrents += swarms_[torrent].seeded.rate() > 0 ? 1 : 0;
        }
        sample.finished =
            std::ranges::count_if(results_.downloads, [](auto const& download) { return download.took.has_value(); });
        sample.note_wealth(wealth);
        results_.samples.push_back(sample);
        if (progress_) {
            auto const group = std::ranges::max(scenario_.torrents, {}, &TorrentGroup::bytes);
            progress_(
                std::min(
                    ratio(sample.totals.delivered_bytes, group.bytes() * std::ssize(results_.downloads)).value_or(0),
                    1.0),
                fmt::format("{} played, {} downloads done", format_duration(sample.time), sample.finished));
        }
    }

    void settle() {
        troupe_.set_servers_up(true);
        // Sellers stay, so that the exchanges under way can end.
        for (auto const& download : results_.downloads) {
            if (!download.took) {
                troupe_.stop(download.peer, download.torrent);
            }
        }
        results_.money = troupe_.audit();
        for (std::size_t peer = 0; peer < users_.size(); ++peer) {
            read(peer);
            cast_.peers[peer].credit = users_[peer].wealth.total;
        }
        results_.totals.bans = troupe_.bans();
    }

    Scenario const& scenario_;
    Stage& stage_;
    Progress const& progress_;
    Dice dice_;
    Cast cast_;
    Troupe troupe_;
    Clock clock_;
    std::vector<User> users_;
    std::vector<LiveSwarm> swarms_;
    std::size_t downloaders_ = 0;
    std::int64_t faults_ = 0;
    Instant began_;
    Results results_;
};

} // namespace

Result<> check_playable(Scenario const& scenario) {
    auto const refuse = [](std::string_view key, std::string_view why) { return fail("{}: a live run {}", key, why); };
    if (scenario.economy) {
        return refuse("compare", "plays a swarm, and not months of an economy");
    }
    if (scenario.regime != Regime::tit_for_tat && scenario.regime != Regime::buy_and_barter) {
        return refuse("regime", "has ordinary torrents (tit-for-tat) or paid ones (buy-and-barter)");
    }
    if (scenario.curious_bank) {
        return refuse("curious_bank", "cannot watch what its bank sees");
    }
    std::size_t peers = 0;
    for (auto const& plan : scenario.classes) {
        auto const key = [&](std::string_view name) { return fmt::format("class.{}.{}", plan.name, name); };
        if (peers += plan.count; peers > max_live_peers) {
            return refuse(key("count"), fmt::format("has at most {} peers in all", max_live_peers));
        }
        if (plan.count > 0 && plan.strategy != strategy_names().front()) {
            return refuse(key("strategy"), "has honest members only");
        }
        if (std::ranges::any_of(plan.traits, &Traits::churns)) {
            return refuse(key("online_for"), "takes peers away only by [[fault]]");
        }
        if (plan.credit_target > Credits{}) {
            return refuse(key("credit_target"), "has no peers that seed for credit");
        }
        if (plan.identities > 1) {
            return refuse(key("identities"), "has honest members only");
        }
    }
    for (auto const& group : scenario.torrents) {
        if (!std::has_single_bit(static_cast<std::uint64_t>(group.piece_bytes))) {
            return refuse(fmt::format("torrent.{}.piece_size", group.name), "needs a power of two");
        }
    }
    return {};
}

Result<Results> play_live(Scenario const& scenario, std::uint64_t seed, Stage& stage, Progress const& progress) {
    QUID_CHECK(check_playable(scenario));
    try {
        auto results = Performance(scenario, seed, stage, progress).play();
        QUID_CHECK(results.money.value_or(MoneyAudit()).check());
        return results;
    } catch (std::runtime_error const& error) {
        return fail("{}", error.what());
    }
}

} // namespace quid::sim
