// The seedbox that earns by itself: it carries out what p2p::SeedboxPolicy plans.
//
// A torrent is the seedbox's while its Record says so. Any change by the user clears that in the same write, and the
// seedbox looks at it under the library's lock before each step.
#pragma once

#include "quid/daemon/node/seedbox/store.hpp"
#include "quid/daemon/node/seedbox/takings.hpp"
#include "quid/daemon/node/torrents/library.hpp"
#include "quid/daemon/rpc/schema/seedbox.hpp"

#include <set>

namespace quid::catalogue {
struct Entry;
struct Listing;
} // namespace quid::catalogue

namespace quid::node {

class MarketView;

class Seedbox {
public:
    Seedbox(Library& library, catalogue::Copy& copy, SeedboxStore& store, std::function<Credits()> credit);

    /// Works until the thread is destroyed.
    [[nodiscard]] std::jthread run();

    void add_methods(rpc::Methods& methods);

private:
    using Clock = std::chrono::steady_clock;

    /// What the settings ask of it.
    struct Orders {
        bool is_on = false;
        p2p::SeedboxRules rules;
        Duration period{};
        std::filesystem::path folder;

        bool operator==(Orders const&) const = default;
    };
    /// What the policy is told of this daemon.
    struct Stocktaking {
        p2p::SeedboxRules rules;
        p2p::SeedboxMeans means;
        std::vector<p2p::SeedboxHolding> holdings;
    };

    /// Call it under the library's lock.
    [[nodiscard]] Orders orders() const;
    [[nodiscard]] RunTime run_time() const;

    // Any thread may call these two.
    [[nodiscard]] api::SeedboxReport report();
    [[nodiscard]] Result<api::Nothing> keep(std::string const& hash);

    // In seedbox.cpp: the upkeep of its choices.
    void tick();
    void follow_torrents(Orders const& orders);
    void release_budgets(Orders const& orders);
    void finish_drops();
    void measure_leftovers();
    /// Stores them, and then replaces those with their numbers. One with the number 0 is new.
    void commit(std::vector<Choice> changed);
    void set_status(Orders const& orders, std::string status);
    /// Null unless it is still the seedbox's. Call it under the library's lock.
    [[nodiscard]] Torrent* torrent_of(Choice const& choice);

    // In round.cpp: asking the policy, and doing what it says.
    [[nodiscard]] Result<p2p::Restraint> play_round(Orders const& orders);
    [[nodiscard]] Stocktaking take_stock(Orders const& orders, MarketView const& market);
    [[nodiscard]] std::vector<p2p::SeedboxOffer> offers_among(std::map<TorrentId, catalogue::Entry> const& entries,
                                                              Orders const& orders, MarketView const& market);
    void drop_and_reprice(p2p::SeedboxPlan const& plan);
    [[nodiscard]] Result<> buy(p2p::SeedboxPlan::Buy const& purchase, catalogue::Listing const& listing,
                               Orders const& orders, MarketView const& market);

    Library& library_;
    catalogue::Copy& copy_;
    SeedboxStore& store_;
    std::function<Credits()> credit_;
    Takings takings_{store_.database(), Takings::Series::choices_by_run_time};
    p2p::SeedboxPolicy policy_;
    RunTime const run_time_at_start_ = store_.run_time();
    Clock::time_point const started_ = Clock::now();
    RunTime saved_ = run_time_at_start_;
    RunTime last_round_ = run_time_at_start_;
    RunTime next_round_{};
    /// The user has paid for these before, or they could not be added.
    std::set<TorrentId> passed_over_;

    /// Only its own thread changes what follows, and so reads it without the lock.
    std::mutex mutex_;
    /// By their numbers.
    std::vector<Choice> choices_ = store_.choices();
    /// What dropped torrents have left in their folders.
    std::int64_t leftover_bytes_ = 0;
    std::string status_;
    /// Those for which the status holds.
    Orders followed_;
};

/// For a seedbox that cannot keep its accounts: none of its torrents may spend, or grow past its listed size.
void halt_seedbox_purchases(Library& library);

} // namespace quid::node
