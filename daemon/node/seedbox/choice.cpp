#include "quid/daemon/node/seedbox/choice.hpp"

#include "quid/daemon/node/catalogue/offer.hpp"

namespace quid::node {

void Choice::follow(Torrent const* found, RunTime now) {
    if (found == nullptr || found->id != id) {
        return end(fate == Fate::leaving ? Fate::dropped : Fate::removed, now);
    }
    auto const& tally = found->trade.tally;
    spent = std::max(spent, tally.spent);
    earned = std::max(earned, tally.earned);
    if (!found->record.is_seedbox_choice) {
        return end(Fate::taken_over, now);
    }
    if (found->size > size && fate == Fate::held) {
        fate = Fate::leaving;
        cause = DropCause::larger_than_listed;
    }
    size = found->info ? std::min(size, found->size) : size;
    file_count = static_cast<std::int64_t>(found->file_count);
    asking = found->record.money.price.value_or(asking);
    if (found->is_checking()) {
        return;
    }
    // The record bridges the moments in which libtorrent has not yet said what it has.
    bool const stays_whole = is_whole && found->record.completed && !found->files.is_missing();
    bool const was_whole = std::exchange(is_whole, stays_whole || is_held_whole(*found));
    if (found->have() > bytes_held || is_whole != was_whole) {
        bytes_held = found->have();
        progressed = now;
    }
    if (is_whole && !last_payable) {
        last_payable = now;
    }
    // The last payment may be counted a moment after its pieces have come.
    if (is_whole && tally.received_bytes() >= size) {
        charge = spent;
    }
}

void Choice::end(Fate how, RunTime now) {
    // What the user removes takes its totals with it, so the whole allowance goes on counting.
    if (!last_payable && how == Fate::dropped && cause != DropCause::over_space) {
        charge = spent;
    }
    last_payable = last_payable.value_or(now);
    fate = how;
    ended = now;
    end_date = wall_clock();
}

Choice choice_of(Torrent const& torrent, RunTime now) {
    auto const& record = torrent.record;
    auto const listed = record.listed.value_or(p2p::ListedTerms());
    auto const allowance = p2p::seedbox_allowance(listed.bytes, record.money.max_price.value_or(Price::free));
    return {.torrent = catalogue_id(record.hashes),
            .id = torrent.id,
            .name = torrent.name(),
            .folder = record.placement.folder,
            .size = listed.bytes,
            .listed = listed.price,
            .chosen = record.added,
            .allowance = allowance,
            .charge = allowance,
            .progressed = now,
            .asking = record.money.price.value_or(Price::free),
            .priced = now};
}

std::int64_t space_used(std::span<Choice const> choices) {
    std::int64_t used = 0;
    for (auto const& choice : choices) {
        used += choice.is_open() ? choice.space() : 0;
    }
    return used;
}

Credits budget_used(std::span<Choice const> choices, Duration period, RunTime now) {
    Credits used{};
    for (auto const& choice : choices) {
        if (choice.is_charged(period, now)) {
            used += choice.charge;
        }
    }
    return used;
}

Credits thin_stakes(std::span<Choice const> choices, Duration period, RunTime now) {
    Credits stakes{};
    for (auto const& choice : choices) {
        if (choice.is_thin && choice.is_charged(period, now)) {
            stakes += std::max(choice.charge - choice.earned, Credits{});
        }
    }
    return stakes;
}

} // namespace quid::node
