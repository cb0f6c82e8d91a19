#include "quid/daemon/node/private_torrents.hpp"

#include "quid/p2p/plugin/paid_mark.hpp"

#include <libtorrent/torrent_info.hpp>

namespace quid::node {

bool is_of_private_tracker(lt::torrent_info const& info) {
    return info.priv() && !p2p::read_paid_mark(info);
}

bool stop_selling(Record& record) {
    bool const was_sold = record.money.price || record.money.free_rate || record.outer_mark.community;
    record.money.price.reset();
    record.money.free_rate.reset();
    record.outer_mark = {};
    record.listed.reset();
    return was_sold;
}

} // namespace quid::node
