#include "quid/daemon/tracker/server/tallies.hpp"

#include <cstring>

namespace quid::tracker {
namespace {

/// A reader who has missed more than this, and more than there are swarms, reads the whole census instead.
constexpr std::size_t least_emptied_kept = 4096;

std::uint64_t stir(std::uint64_t bits, std::uint64_t key) {
    bits = (bits ^ key) * (key | 1U);
    bits = (bits ^ bits >> 32U) * 0x9e37'79b9'7f4a'7c15;
    return bits ^ bits >> 29U;
}

} // namespace

std::size_t TagHash::operator()(TagStart start) const noexcept {
    return stir(static_cast<std::uint64_t>(start), key);
}

std::size_t TagHash::operator()(SwarmTag const& tag) const noexcept {
    std::array<std::uint64_t, 2> halves{};
    std::memcpy(halves.data(), tag.bytes.data(), sizeof(halves));
    return stir(stir(halves[0], key) + halves[1], key);
}

void Tallies::shift(TagStart swarm, Headcount before, Headcount after) {
    if (before == after) {
        return;
    }
    auto& [count, version] = tallies_[swarm];
    (count == Headcount() ? emptied_ : peopled_).erase(version);
    count.seeding += after.seeding - before.seeding;
    count.wanting += after.wanting - before.wanting;
    version = ++version_;
    auto& changes = count == Headcount() ? emptied_ : peopled_;
    changes.emplace_hint(changes.end(), version, swarm);

    while (emptied_.size() > std::max(least_emptied_kept, peopled_.size())) {
        forgotten_ = emptied_.begin()->first;
        tallies_.erase(emptied_.begin()->second);
        emptied_.erase(emptied_.begin());
    }
}

Tallies::Tally Tallies::of(TagStart swarm) const {
    auto const found = tallies_.find(swarm);
    return found == tallies_.end() ? Tally{{}, forgotten_} : found->second;
}

bool Tallies::can_continue(Bookmark const& from) const {
    auto const newest = std::max(from.began, from.version);
    return from.run == run_ && forgotten_ <= newest && newest <= version_;
}

std::size_t Tallies::cost_of(Bookmark const& from) const {
    return std::min<std::uint64_t>(
        {census_page_rows, tallies_.size(), version_ - (can_continue(from) ? from.version : 0)});
}

CensusPage Tallies::read(Bookmark const& from) const {
    CensusPage page{.starts_anew = !can_continue(from)};
    page.next = page.starts_anew ? Bookmark{run_, version_, 0} : from;
    auto peopled = peopled_.upper_bound(page.next.version);
    auto emptied = emptied_.upper_bound(std::max(page.next.version, page.next.began));
    while (peopled != peopled_.end() || emptied != emptied_.end()) {
        if (page.rows.size() == census_page_rows) {
            page.has_more = true;
            return page;
        }
        bool const peopled_is_next =
            emptied == emptied_.end() || (peopled != peopled_.end() && peopled->first < emptied->first);
        auto const& [version, swarm] = *(peopled_is_next ? peopled++ : emptied++);
        page.rows.push_back({swarm, of(swarm).count});
        page.next.version = version;
    }
    page.next.version = version_;
    return page;
}

} // namespace quid::tracker
