#include "quid/cashlib/bank/publisher.hpp"

#include "quid/cashlib/bank/economy_store.hpp"
#include "quid/cashlib/community/revocation.hpp"
#include "quid/cashlib/ledger/prices.hpp"

namespace quid::bank {

bool Publisher::is_due(Instant now, community::Charter const& charter) {
    auto const last = store_.draft(store_.periods_ended());
    auto const began = last ? last->time : (*charter.at(1))->era.since;
    auto const gap = store_.gaps().newest();
    return now >= began + charter.current().schedule.ledger_period || (gap && gap->row > store_.periods_ended()) ||
           charter.version() > (last ? last->parameters_version : 1);
}

void Publisher::end_period(Instant now, community::Charter const& charter) {
    auto const last = store_.draft(store_.periods_ended()).value_or(ledger::Row{});
    ledger::Row row{.community = charter.id(),
                    .number = last.number + 1,
                    .time = std::max({now, last.time, store_.gaps().newest().value_or(ledger::Gap{}).noticed}),
                    .parameters_version = charter.version(),
                    .parameters = charter.digest_at(charter.version()),
                    .granted = store_.granted(),
                    .serials = store_.feed(community::FeedName::serials).end()};
    row.supplement = {store_.feed(community::FeedName::revocations).end(), store_.gaps().all(),
                      EconomyStore(store_.database()).measures(), ledger::prices_for(row, charter, last.prices())};
    // The exact time of a grant could tell who got it.
    for (auto& measure : row.supplement->measures) {
        auto const before = ledger::measure_of(last.measures(), measure.kind);
        measure.latest = measure.grants == before.grants ? before.latest : row.time;
    }
    for (auto const& key : charter.keys_up_to(charter.version())) {
        row.keys.push_back({key, store_.withdrawn_under(key)});
    }
    store_.end_period(row);
}

std::optional<ledger::Row> Publisher::publish(Instant ended_by, ledger::Progress const& progress) {
    std::optional<ledger::Row> newest;
    while (true) {
        auto const published = store_.rows_published();
        auto row = store_.draft(published + 1);
        if (!row || row->time > ended_by) {
            return newest;
        }
        auto const previous = store_.row(published);
        row->previous = previous ? previous->row.head().row : Digest{};
        count_redeemed(previous ? previous->row : ledger::Row{}, *row);
        ledger::Cells cells;
        for (auto& sheet : store_.sheets(published, 0, max_list_items)) {
            cells.push_back(std::move(sheet.cells));
        }
        auto const sheets = ledger::prove_row(*row, store_.holdings(row->number), cells, progress);
        store_.transact([&] {
            // Another process may have been quicker, and a second row of one number would be a fork.
            if (store_.rows_published() == published) {
                store_.publish({*row, primitives_.sign(store_.signing_keys()->feed, row->head()).signature}, sheets);
            }
        });
        newest = store_.row(row->number).value().row;
    }
}

void Publisher::count_redeemed(ledger::Row const& previous, ledger::Row& row) {
    std::map<ecash::KeyId, ledger::Flow> redeemed;
    for (auto const& key : previous.keys) {
        redeemed[key.key] = key.redeemed;
    }
    store_.feed(community::FeedName::serials).read(previous.serials.length, row.serials.length, [&](ByteView encoded) {
        auto const entry = or_throw(decode<community::SerialEntry>(encoded));
        redeemed[entry.key] += entry.denomination;
    });
    for (auto& key : row.keys) {
        key.redeemed = redeemed[key.key];
    }
}

} // namespace quid::bank
