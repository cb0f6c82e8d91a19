#pragma once

#include "quid/daemon/node/patron/rare_entries.hpp"
#include "quid/daemon/node/patron/visit.hpp"
#include "quid/daemon/rpc/schema/patron.hpp"
#include "quid/p2p/policy/wage.hpp"

namespace quid::node {

/// Pays members for keeping rare torrents, on a thread of its own. docs/patron.md describes it. Safe to share between
/// threads, and used without the library's lock.
class Patron {
public:
    Patron(Library& library, catalogue::Copy& copy) : library_(library), copy_(copy) {}
    /// Stores what the rounds under way have come to.
    ~Patron();

    /// It reads the catalogue's counts, so the thread must end before their source does.
    [[nodiscard]] std::jthread run();
    void add_methods(rpc::Methods& methods);

private:
    using Clock = std::chrono::steady_clock;

    /// A torrent that is looked after now.
    struct Charge {
        std::optional<std::int64_t> seeders;
        std::optional<p2p::Stipend> stipend;
        /// It waits for its visit, or is in it.
        bool round_is_due = false;
        /// The first visit only fetches the metadata, and is repeated at growing pauses until that works.
        Clock::time_point next_survey;
        Duration survey_pause{};
    };
    struct Stay {
        std::unique_ptr<SwarmVisit> visit;
        std::optional<PatronStore::Reservation> reservation;
    };

    // In patron.cpp: what is looked after, and when its rounds are.
    void work();
    /// Reads the settings, and opens the store if there is one or `needs_store`.
    void prepare(bool needs_store);
    void follow_clock();
    /// The calendar as the store has it. A step of the clock reaches it only with `follow_clock`.
    [[nodiscard]] Instant store_time() const;
    void read_catalogue();
    void choose_charges(std::vector<RareEntry> const& rare, tracker::Census const* census);
    void plan();
    void draw_rounds(Duration elapsed);
    /// Why no round can be held, or nothing.
    [[nodiscard]] std::string hindrance();
    [[nodiscard]] Credits budget_left();

    // In rounds.cpp.
    void begin_visits();
    /// False once the visit is over.
    [[nodiscard]] bool advance(WardRecord& ward, Stay& stay);
    void learn(WardRecord& ward, SwarmVisit& visit, p2p::Bulk const& bulk);
    [[nodiscard]] Result<> pay(WardRecord const& ward, Stay& stay);
    /// `problem` is why it ended early, if it did.
    void conclude(WardRecord& ward, Stay& stay, std::string const& problem);
    void advance_visits();
    void end_visits();

    // In requests.cpp.
    [[nodiscard]] api::PatronStatus status();
    [[nodiscard]] api::PatronTorrent describe(WardRecord const& ward) const;
    [[nodiscard]] Result<api::PatronTorrent> name_ward(std::string const& text);
    [[nodiscard]] Result<api::PatronTorrent> exclude_ward(std::string const& text);
    [[nodiscard]] Result<api::PatronTorrent> hold_round(std::string const& text);
    [[nodiscard]] Result<WardRecord*> find_charge(std::string const& text);

    Library& library_;
    catalogue::Copy& copy_;

    /// Taken before the library's lock.
    std::mutex mutex_;
    bool is_enabled_ = false;
    bool has_tracker_ = false;
    p2p::Patronage patronage_;
    std::optional<PatronStore> store_;
    /// Why the last step failed, as with a full disk.
    std::string failure_;
    std::map<TorrentId, WardRecord> wards_;
    std::map<TorrentId, Charge> charges_;
    std::map<TorrentId, Stay> stays_;
    std::int64_t too_new_ = 0;
    /// What the calendar reads, less the running clock.
    std::optional<Duration> calendar_offset_;
    Clock::time_point planned_;
    Clock::time_point next_reading_;
    Clock::time_point next_tidying_;
};

} // namespace quid::node
