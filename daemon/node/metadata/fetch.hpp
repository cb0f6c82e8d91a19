// Which peer is asked for which part of a magnet link's metadata. It does no I/O and reads no clock.
//
// Only the whole can be checked, so a wrong part does not show who sent it. Peers that name the same size fill one copy
// together. Once a copy has turned out wrong, each peer fills its own, and so a liar spoils nobody else's.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace quid::node {

class MetadataFetch {
public:
    using Clock = std::chrono::steady_clock;
    using Time = Clock::time_point;
    enum class Peer : std::uint64_t {};
    /// Whether these bytes have the link's hash.
    using Check = std::function<bool(std::string_view)>;

    /// Fixed by BEP 9.
    static constexpr std::int64_t part_size = 16 << 10;
    /// Bounds the memory. Further peers wait for their turn.
    static constexpr std::size_t max_copies = 4;

    /// A peer that names more than `max_size` is not asked.
    MetadataFetch(std::int64_t max_size, Check check) : max_size_(max_size), check_(std::move(check)) {}

    /// `size` is zero if the peer has not named one. The first that it names stands.
    void meet(Time now, Peer peer, std::int64_t size);
    void forget(Time now, Peer peer);
    /// Returns the metadata once it is whole and right.
    [[nodiscard]] std::optional<std::string> take_part(Time now, Peer peer, std::int64_t part, std::int64_t size,
                                                       std::string_view bytes);
    void take_refusal(Time now, Peer peer);
    /// Call it each second.
    void tick(Time now);

    /// The parts to ask the peer for now.
    [[nodiscard]] std::vector<std::int64_t> next_requests(Time now, Peer peer);

private:
    struct Copy {
        std::int64_t size = 0;
        Time begun;
        Time grown;
        std::set<std::int64_t> missing;
        std::map<std::int64_t, std::string> parts;
        std::set<Peer> senders;
        std::int64_t last_asked = -1;
    };
    struct Supplier {
        Peer peer{};
        std::int64_t size = 0;
        /// It has lied, and is not asked again.
        bool is_dismissed = false;
        Copy* copy = nullptr;
        std::set<std::int64_t> asked;
        Time answer_due;
        Time rests_until;

        [[nodiscard]] bool is_waiting() const { return size > 0 && !is_dismissed && copy == nullptr; }
    };

    [[nodiscard]] Supplier* find(Peer peer);
    void assign_copies(Time now);
    void dismiss(Time now, Supplier& supplier);
    void discard(Copy const& copy);
    [[nodiscard]] std::optional<std::string> finish(Time now, Supplier& last_sender);
    [[nodiscard]] Copy const* copy_to_give_up(Time now) const;

    std::int64_t max_size_;
    Check check_;
    /// In the order in which they get a copy.
    std::list<Supplier> suppliers_;
    std::list<Copy> copies_;
    bool shares_copies_ = true;
    /// How long a copy is safe from those who wait. It grows, so that the slowest link gets through in the end.
    Clock::duration turn_ = std::chrono::seconds(4);
};

} // namespace quid::node
