// Who has which torrent and how much credit. A whole download is one purchase, from all who sell at that moment.
#pragma once

#include "quid/base/result.hpp"
#include "quid/p2p/policy/seedbox.hpp"
#include "quid/simnet/economy/tally.hpp"
#include "quid/simnet/engine/clock.hpp"

#include <set>

namespace quid::sim::economy {

/// One trader's copy of one torrent.
struct Holding {
    enum class Stage : std::uint8_t { waiting, fetching, whole };

    Stage stage = Stage::waiting;
    /// When it was wanted, or when it is or will be whole.
    Instant since;
    Price asking = Price::standard;
    Credits spent{};
    Tally income;
    Clock::Event when_whole;
};

/// A member or a seedbox.
struct Trader {
    std::int64_t upload = 0;
    std::int64_t download = 0;
    double price_sensitivity = 0;
    bool is_online = true;
    /// The tracker does not count a seedbox among those who want a torrent.
    bool shows_demand = true;
    Credits credit{};
    Credits earned{};
    Tally spending;
    /// By torrent.
    std::map<std::size_t, Holding> holdings;
};

/// Every entry is listed at the standard price, and nobody pays more.
struct Entry {
    TorrentId id;
    std::int64_t size = 0;
    Instant published;
    /// Those who have all of it, online or not. Without any, it is lost for good.
    std::set<std::size_t> keepers;
    /// As the tracker and the catalogue count it.
    p2p::Crowd crowd;
};

struct Seller {
    std::int64_t upload = 0;
    Price price = Price::standard;
};

/// The part of a download that each seller delivers. A buyer's link is shared equally, as far as each seller can fill
/// its part. Then each part is weighted by the price to the power of minus `price_sensitivity`.
[[nodiscard]] std::vector<double> shares_of(std::span<Seller const> sellers, std::int64_t download,
                                            double price_sensitivity);

/// Traders and torrents are known by their positions.
class Market {
public:
    Clock clock;
    std::vector<Trader> traders;
    std::vector<Entry> entries;
    /// Called when a torrent is published, or the number of its downloaders changes.
    Clock::Event on_news = [] {};

    [[nodiscard]] static std::size_t position_of(TorrentId const& id);

    /// New credit.
    void grant(std::size_t trader, Credits amount);
    /// New credit, which is the income of a torrent that the trader has.
    void reward(std::size_t trader, std::size_t torrent, Credits amount);

    void publish(std::size_t trader, std::int64_t size);
    /// Buys it at once if it can, and otherwise waits for a seller, and for credit to cover the listed price.
    void want(std::size_t trader, std::size_t torrent, Price asking, Clock::Event when_whole);
    void retry_waiting();
    void remove(std::size_t trader, std::size_t torrent);
    void set_online(std::size_t trader, bool is_online);

    [[nodiscard]] std::vector<std::size_t> seeders_of(std::size_t torrent) const;
    [[nodiscard]] Credits granted() const { return granted_; }
    [[nodiscard]] Credits held() const;
    /// Fails if credit was made, lost or overdrawn, or a count differs from what the traders hold.
    [[nodiscard]] Result<> check() const;

private:
    bool try_to_buy(std::size_t trader, std::size_t torrent);
    void finish(std::size_t trader, std::size_t torrent);
    void earn(std::size_t trader, std::size_t torrent, Credits amount);

    Credits granted_{};
    /// Trader and torrent, longest waiting first.
    std::vector<std::pair<std::size_t, std::size_t>> waiting_;
};

} // namespace quid::sim::economy
