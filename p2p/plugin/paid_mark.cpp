#include "quid/p2p/plugin/paid_mark.hpp"

#include <libtorrent/bdecode.hpp>
#include <libtorrent/entry.hpp>
#include <libtorrent/torrent_info.hpp>

namespace quid::p2p {

void write_paid_mark(lt::entry& torrent, PaidMark const& mark) {
    torrent["info"]["quid"]["community"] = std::string(as_text(mark.community));
    torrent["quid"] = outer_mark_entry(mark);
}

lt::entry outer_mark_entry(PaidMark const& mark) {
    lt::entry entry;
    entry["community"] = std::string(as_text(mark.community));
    entry["price"] = count(mark.price);
    return entry;
}

OuterMark read_outer_mark(lt::bdecode_node const& root) {
    OuterMark mark;
    auto const entry = root.dict_find_dict("quid");
    if (!entry) {
        return mark;
    }
    if (auto const community = entry.dict_find_string_value("community");
        community.size() == CommunityId().bytes.size()) {
        std::ranges::copy(community, mark.community.emplace().bytes.begin());
    }
    if (auto const price = entry.dict_find_int_value("price", -1);
        mark.community && price >= 0 && price <= count(Price::last)) {
        mark.price = Price{price};
    }
    return mark;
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
