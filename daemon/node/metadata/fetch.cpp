#include "quid/daemon/node/metadata/fetch.hpp"

#include <algorithm>
#include <utility>

namespace quid::node {
namespace {

constexpr std::size_t requests_per_peer = 4;
/// Then it is asked again. Others are asked for the same parts without waiting for this.
constexpr auto patience_for_part = std::chrono::seconds(30);
/// It may have the metadata by then, and will not tell us.
constexpr auto rest_after_refusal = std::chrono::seconds(10);
constexpr auto growth_of_turn = std::chrono::milliseconds(250);
constexpr auto longest_turn = std::chrono::seconds(60);

} // namespace

MetadataFetch::Supplier* MetadataFetch::find(Peer peer) {
    auto const found = std::ranges::find(suppliers_, peer, &Supplier::peer);
    return found == suppliers_.end() ? nullptr : &*found;
}

void MetadataFetch::meet(Time now, Peer peer, std::int64_t size) {
    auto* const known = find(peer);
    auto& supplier = known != nullptr ? *known : suppliers_.emplace_back(Supplier{.peer = peer});
    if (supplier.size == 0 && size > 0) {
        supplier.size = size;
        supplier.is_dismissed = size > max_size_;
        assign_copies(now);
    }
}

void MetadataFetch::forget(Time now, Peer peer) {
    if (auto* const supplier = find(peer)) {
        dismiss(now, *supplier);
        suppliers_.remove_if([&](Supplier const& other) { return other.peer == peer; });
    }
}

std::optional<std::string> MetadataFetch::take_part(Time now, Peer peer, std::int64_t part, std::int64_t size,
                                                    std::string_view bytes) {
    meet(now, peer, size);
    auto& supplier = *find(peer);
    if (supplier.size == 0) {
        take_refusal(now, peer); // a part of no known whole is of no use
        return std::nullopt;
    }
    supplier.asked.erase(part);
    supplier.answer_due = now + patience_for_part;
    auto* const copy = supplier.copy;
    if (copy == nullptr || !copy->missing.contains(part)) {
        return std::nullopt;
    }
    if (std::ssize(bytes) != std::min(part_size, copy->size - part * part_size)) {
        dismiss(now, supplier);
        return std::nullopt;
    }
    copy->missing.erase(part);
    copy->parts.emplace(part, bytes);
    copy->senders.insert(peer);
    copy->grown = now;
    return copy->missing.empty() ? finish(now, supplier) : std::nullopt;
}

std::optional<std::string> MetadataFetch::finish(Time now, Supplier& last_sender) {
    auto const& copy = *last_sender.copy;
    std::string whole;
    whole.reserve(copy.size);
    for (auto const& [part, bytes] : copy.parts) {
        whole += bytes;
    }
    bool const had_one_sender = copy.senders.size() == 1;
    discard(copy);
    bool const is_right = check_(whole);
    if (!is_right) {
        last_sender.is_dismissed = had_one_sender;
        shares_copies_ = false;
    }
    assign_copies(now);
    return is_right ? std::optional(std::move(whole)) : std::nullopt;
}

void MetadataFetch::take_refusal(Time now, Peer peer) {
    if (auto* const supplier = find(peer)) {
        supplier->asked.clear();
        supplier->rests_until = now + rest_after_refusal;
    }
}

std::vector<std::int64_t> MetadataFetch::next_requests(Time now, Peer peer) {
    auto* const supplier = find(peer);
    if (supplier == nullptr || supplier->is_dismissed || supplier->is_waiting() || now < supplier->rests_until) {
        return {};
    }
    auto& asked = supplier->asked;
    if (asked.empty() || now >= supplier->answer_due) {
        asked.clear();
        supplier->answer_due = now + patience_for_part;
    }
    std::vector<std::int64_t> parts;
    auto* const copy = supplier->copy;
    if (copy == nullptr) {
        // The first part tells the size.
        if (asked.insert(0).second) {
            parts.push_back(0);
        }
        return parts;
    }
    // Going round and round comes back to the parts that a silent peer was asked for.
    for (auto left = copy->missing.size(); left > 0 && asked.size() < requests_per_peer; --left) {
        auto const next = copy->missing.upper_bound(copy->last_asked);
        copy->last_asked = next == copy->missing.end() ? *copy->missing.begin() : *next;
        if (asked.insert(copy->last_asked).second) {
            parts.push_back(copy->last_asked);
        }
    }
    return parts;
}

void MetadataFetch::tick(Time now) {
    while (std::ranges::any_of(suppliers_, &Supplier::is_waiting)) {
        auto const* const copy = copy_to_give_up(now);
        if (copy == nullptr) {
            return;
        }
        suppliers_.sort([&](Supplier const& one, Supplier const& other) {
            return one.copy != copy && other.copy == copy; // its peers go to the back
        });
        discard(*copy);
        turn_ = std::min<Clock::duration>(turn_ + growth_of_turn, longest_turn);
        assign_copies(now);
    }
}

/// One that has stopped growing, or else the one that is furthest from its end. To keep its place, a liar must hurry to
/// the check that shows it up.
MetadataFetch::Copy const* MetadataFetch::copy_to_give_up(Time now) const {
    auto const stalest = std::ranges::min_element(copies_, {}, &Copy::grown);
    if (now - stalest->grown >= turn_) {
        return &*stalest;
    }
    if (now - copies_.back().begun < turn_) {
        return nullptr;
    }
    return &*std::ranges::max_element(copies_, {}, [&](Copy const& copy) {
        return (now - copy.begun) / std::ssize(copy.parts) * std::ssize(copy.missing);
    });
}

void MetadataFetch::assign_copies(Time now) {
    for (auto& supplier : suppliers_) {
        if (!supplier.is_waiting()) {
            continue;
        }
        supplier.asked.clear();
        if (auto const alike = std::ranges::find(copies_, supplier.size, &Copy::size);
            shares_copies_ && alike != copies_.end()) {
            supplier.copy = &*alike;
        } else if (copies_.size() < max_copies) {
            supplier.copy = &copies_.emplace_back(Copy{.size = supplier.size, .begun = now, .grown = now});
            for (std::int64_t part = 0; part * part_size < supplier.size; ++part) {
                supplier.copy->missing.insert(part);
            }
        }
    }
}

/// A shared copy stays for the next peer, also if nobody is left to fill it.
void MetadataFetch::dismiss(Time now, Supplier& supplier) {
    supplier.is_dismissed = true;
    auto const* const copy = std::exchange(supplier.copy, nullptr);
    if (copy != nullptr && (!shares_copies_ || copy->parts.empty()) &&
        std::ranges::count(suppliers_, copy, &Supplier::copy) == 0) {
        discard(*copy);
        assign_copies(now);
    }
}

void MetadataFetch::discard(Copy const& copy) {
    for (auto& supplier : suppliers_) {
        supplier.copy = supplier.copy == &copy ? nullptr : supplier.copy;
    }
    copies_.erase(std::ranges::find_if(copies_, [&](Copy const& other) { return &other == &copy; }));
}

} // namespace quid::node
