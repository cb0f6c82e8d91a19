#include "quid/p2p/plugin/paid_mark.hpp"

#include <libtorrent/bdecode.hpp>
#include <libtorrent/entry.hpp>
#include <libtorrent/torrent_info.hpp>

namespace quid::p2p {

void write_paid_mark(lt::entry& torrent, PaidMark const& mark) {
    auto& entry = torrent["info"]["quid"];
    entry["community"] = std::string(as_text(mark.community));
    if (mark.price != Price::standard) {
        entry["price"] = count(mark.price);
    }
}

std::optional<PaidMark> read_paid_mark(lt::torrent_info const& torrent) {
    auto const entry = torrent.info("quid");
    if (entry.type() != lt::bdecode_node::dict_t) {
        return std::nullopt;
    }
    PaidMark mark;
    auto const community = entry.dict_find_string_value("community");
    if (community.size() == mark.community.bytes.size()) {
        std::ranges::copy(community, mark.community.bytes.begin());
    }
    mark.price = Price{
        std::clamp<std::int64_t>(entry.dict_find_int_value("price", count(Price::standard)), 1, count(Price::last))};
    return mark;
}

} // namespace quid::p2p
