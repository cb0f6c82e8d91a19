// A daemon's copy of its community's catalogue, the thread that keeps it up, and what its user says to the catalogue.
#pragma once

#include "quid/daemon/catalogue/copy/author.hpp"

#include <condition_variable>
#include <thread>

namespace quid::catalogue {

/// A bank's folder may be the same, and has a catalogue.db.
constexpr char const* copy_file = "catalogue-copy.db";

struct Couriers {
    guests::Courier reading;
    guests::Courier publishing;
};

/// As tracker::Client::census.
using CensusSource = std::function<std::shared_ptr<tracker::Census const>(Duration max_age, Duration longest_wait)>;

/// Safe to share between threads.
class Copy {
public:
    /// It reads nothing from the server before `start`.
    Copy(std::filesystem::path const& folder, guests::Credentials const& credentials, Couriers couriers);
    ~Copy() { stop(); }

    void start();
    /// Make the couriers fail first, or it waits for them.
    void stop();
    /// Call it before `census`, `search` and `refresh`, which alone use the source.
    void count_with(CensusSource source) { census_ = std::move(source); }

    [[nodiscard]] Index& index() { return index_; }
    /// Refuses a daemon that is no member.
    [[nodiscard]] Result<community::Parameters> parameters() const { return reader_.parameters(); }
    /// Why the last reading failed, or nothing.
    [[nodiscard]] std::optional<Error> problem();
    /// Null while the counts are unknown. Old ones are read again, for the next call.
    [[nodiscard]] std::shared_ptr<tracker::Census const> census();
    /// What the last call of that gave.
    [[nodiscard]] std::shared_ptr<tracker::Census const> last_census();
    [[nodiscard]] Result<Hits> search(Query const& query) { return index_.search(query, census()); }

    /// Has the feed read now, and waits until that has ended or failed.
    void read(Duration longest_wait);
    /// The same for the feed and the counts of all swarms, unless that was done within `max_age`.
    void refresh(Duration longest_wait, Duration max_age = {});
    /// Returns at once if the copy is whole. It gives up after half a minute, or after some seconds of failures.
    void await_first_reading();

    // These three wait a moment, until the copy shows the change.
    [[nodiscard]] Result<Publication> publish(Listing const& listing);
    [[nodiscard]] Result<> change_price(TorrentId const& torrent, Price price);
    [[nodiscard]] Result<> withdraw(TorrentId const& torrent);

    [[nodiscard]] Result<> report(TorrentId const& torrent, std::string const& reason);
    [[nodiscard]] Result<> ask_for(TorrentId const& torrent);

private:
    using Clock = std::chrono::steady_clock;

    /// Returns the number of the round that will answer it.
    std::uint64_t wake();
    void await(std::uint64_t round, Clock::time_point deadline);
    void keep_up();
    [[nodiscard]] Result<> read_to_the_end();
    [[nodiscard]] Result<News> next_news(community::Parameters const& parameters, bool& may_start_over);
    void set_problem(Result<> const& outcome);

    std::mutex mutex_;
    std::condition_variable changed_;
    std::atomic<bool> stopping_ = false;
    bool woken_ = false;
    std::uint64_t rounds_begun_ = 0;
    std::uint64_t rounds_done_ = 0;
    std::optional<Error> problem_;
    std::optional<Clock::time_point> refreshed_;
    std::shared_ptr<tracker::Census const> last_census_;

    Index index_;
    Caller reader_;
    Author author_;
    CensusSource census_;
    std::thread thread_;
};

} // namespace quid::catalogue
