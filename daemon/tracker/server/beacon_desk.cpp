#include "quid/daemon/tracker/server/beacon_desk.hpp"

#include "quid/base/hash.hpp"
#include "quid/base/random.hpp"

namespace quid::tracker {
namespace {

constexpr std::uint64_t bep15_magic = 0x417'2710'1980;
constexpr std::uint32_t action_connect = 0;
constexpr std::uint32_t action_announce = 1;
constexpr std::size_t connect_bytes = 16;
constexpr std::size_t announce_bytes = 98;
/// An id is good for one to two of these. BEP 15 asks for two minutes.
constexpr Duration id_period = std::chrono::minutes(2);
/// Many NATs forget a silent UDP socket after 30 seconds.
constexpr std::uint32_t beacon_interval_seconds = 25;

} // namespace

BeaconDesk::BeaconDesk(Listener listener) : listener_(std::move(listener)), key_(random_value<decltype(key_)>()) {}

std::uint64_t BeaconDesk::connection_id(Moment time, Address const& address) const {
    auto const digest =
        hash_of("quid beacon connection", key_, std::int64_t{time.time_since_epoch() / id_period}, address);
    return Reader(digest).read<std::uint64_t>();
}

Bytes BeaconDesk::answer(Moment now, Socket const& source, ByteView packet) const {
    if (packet.size() < connect_bytes) {
        return {};
    }
    Reader in(packet);
    auto const id = in.read<std::uint64_t>();
    auto const action = in.read<std::uint32_t>();
    auto const transaction = in.read<std::uint32_t>();
    Writer out;
    if (action == action_connect && id == bep15_magic) {
        out.write(action, transaction, connection_id(now, source.address));
    } else if (action == action_announce && packet.size() >= announce_bytes) {
        // libtorrent keeps an id for a minute, also across our restart or a change of its own address.
        bool const is_proven =
            id == connection_id(now, source.address) || id == connection_id(now - id_period, source.address);
        if (listener_(in.read<BeaconId>(), source, is_proven) || is_proven) {
            out.write(action, transaction, beacon_interval_seconds, Headcount());
        }
    }
    return to_bytes(std::move(out).take());
}

} // namespace quid::tracker
