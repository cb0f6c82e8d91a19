// Who keeps a connection when there is no room for all. libtorrent counts no traded byte, so it takes a peer that pays
// for an idle one, and asks no plugin before it makes room.
#pragma once

#include "quid/base/time.hpp"

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace quid::p2p {

/// A connection's right to its place. Orders alone give none, since they cost nothing.
class PlaceClaim {
public:
    /// `lot_bytes` have moved so far, in both directions.
    void observe(Instant now, std::int64_t lot_bytes, bool is_settling,
                 std::function<bool()> const& member_has_a_place);
    [[nodiscard]] bool holds(Instant now) const { return now < ends_; }

private:
    std::int64_t lot_bytes_ = 0;
    Instant ends_;
};

/// The peers of one torrent.
struct Crowd {
    bool is_finished = false;
    std::size_t peers = 0;
    bool all_are_trading = false;
};

/// At the session's limit, libtorrent makes room for a newcomer in the fullest torrent, a finished one if it can. It
/// passes over trading peers there only while it has another to choose.
[[nodiscard]] bool newcomer_would_evict_trader(std::span<Crowd const> torrents);

struct PlaceHolder {
    bool is_trading = false;
    /// It has pieces that we want.
    bool is_interesting = false;
    /// The free bytes a second that it has sent, over its connection's life.
    std::int64_t free_rate = 0;
};

// libtorrent's turnover of peers, with its default figures, which Quid does in its place.
constexpr Duration turnover_interval = std::chrono::minutes(5);
[[nodiscard]] bool is_nearly_full(std::size_t peers, int limit);
/// The positions of the least useful few, but of none that trades, and no more than there are `candidates` to dial.
[[nodiscard]] std::vector<std::size_t> places_to_free(std::span<PlaceHolder const> holders, int candidates);

} // namespace quid::p2p
