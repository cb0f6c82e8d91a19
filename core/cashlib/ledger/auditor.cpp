#include "quid/cashlib/ledger/auditor.hpp"

#include "quid/base/text.hpp"
#include "quid/cashlib/community/newer.hpp"
#include "quid/cashlib/community/revocation.hpp"
#include "quid/cashlib/ledger/prices.hpp"

#include <map>

namespace quid::ledger {
namespace {

/// Far more than an operator publishes beside the schedule, between a backup and its use.
constexpr std::int64_t most_unscheduled_rows = 100;

/// What the operator has granted by its own choice.
Credits granted_beside_gaps(Row const& row) {
    auto granted = row.granted;
    for (auto const& listed : row.gaps()) {
        granted -= listed.cost;
    }
    return granted;
}

Result<> check_gaps(Row const& previous, Row const& row) {
    auto const before = previous.gaps();
    auto const gaps = row.gaps();
    auto const [lacking, added] = std::ranges::mismatch(before, gaps, {}, &ListedGap::gap, &ListedGap::gap);
    if (lacking != before.end() || (previous.supplement && !row.supplement)) {
        return fail("it leaves out gaps or revocations that the row before it covers");
    }
    if (std::any_of(added, gaps.end(), [&](ListedGap const& listed) { return listed.gap.row != row.number; })) {
        return fail("it lists a gap that belongs in another row");
    }
    return {};
}

Result<> check_measures(Row const& row) {
    if (!row.supplement) {
        return {};
    }
    auto const& measures = row.supplement->measures;
    if (std::ranges::adjacent_find(measures, std::greater_equal(), &Measure::kind) != measures.end()) {
        return fail("it lists its grants out of order, or some twice");
    }
    Credits listed{};
    for (auto const& measure : measures) {
        listed += measure.credit;
    }
    if (listed != granted_beside_gaps(row)) {
        return fail("the grants that it lists come to {} credits, and not to the {} that were granted", listed,
                    granted_beside_gaps(row));
    }
    if (measure_of(measures, MeasureKind::invites).grants > row.accounts) {
        return fail("it lists more used invites than it has accounts");
    }
    if (row.gaps().empty() && std::ranges::count(measures, MeasureKind::recovered, &Measure::kind) > 0) {
        return fail("it lists grants as brought back from a gap, and has no gap");
    }
    return {};
}

/// New credit must show as new grants of this period, and an invite must open an account.
Result<> check_new_measures(Row const& previous, Row const& row) {
    auto const earlier = previous.measures();
    auto const measures = row.measures();
    auto const follows = [&](Measure const& either) {
        auto const before = measure_of(earlier, either.kind);
        auto const now = measure_of(measures, either.kind);
        return now == before || (now.grants > before.grants && now.credit >= before.credit && now.latest == row.time);
    };
    if (!std::ranges::all_of(earlier, follows) || !std::ranges::all_of(measures, follows)) {
        return fail("it changes grants that the row before it lists, or passes new ones off as old");
    }
    auto const new_invites =
        measure_of(measures, MeasureKind::invites).grants - measure_of(earlier, MeasureKind::invites).grants;
    if (previous.supplement && new_invites > row.accounts - previous.accounts) {
        return fail("it lists more used invites than it has new accounts");
    }
    return {};
}

Result<> check_succession(Row const& previous, Row const& row) {
    if (row.previous != (previous.number == 0 ? Digest{} : previous.head().row)) {
        return fail("it continues another history than the row before it");
    }
    auto const has_grown = [](KeyTotals const& before, KeyTotals const& now) {
        return now.key == before.key && now.withdrawn >= before.withdrawn;
    };
    if (row.time < previous.time || granted_beside_gaps(row) < granted_beside_gaps(previous) ||
        row.accounts < previous.accounts || row.serials.length < previous.serials.length ||
        row.parameters_version < previous.parameters_version ||
        std::ranges::mismatch(previous.keys, row.keys, has_grown).in1 != previous.keys.end()) {
        return fail("it takes back grants, withdrawals, accounts or time that the row before it shows");
    }
    return {};
}

} // namespace

Result<std::optional<SignedRow>> Auditor::fetch_row(std::uint32_t number) {
    QUID_TRY(reply, source_->row(number));
    published_ = reply.published;
    if (reply.row) {
        auto const head = reply.row->head();
        if (head.value.number != number || !charter_.is_signed_by_bank(head)) {
            return fail("the bank shows a row {} that it has not signed", number);
        }
        evidence_.push_back(head);
    } else if (number <= published_) {
        return fail("the bank withholds row {} of its {}", number, published_);
    }
    return reply.row;
}

Result<> Auditor::confirm() {
    if (!last_) {
        return {};
    }
    auto const known = last_->published.head();
    evidence_ = {known};
    QUID_TRY(shown, fetch_row(known.value.number));
    if (!shown) {
        return fail("the bank no longer shows row {}, which it has signed", known.value.number);
    }
    if (shown->row.head() != known.value) {
        return fail("the bank has rewritten row {}", known.value.number);
    }
    return {};
}

Result<bool> Auditor::advance(Progress const& progress) {
    evidence_ = last_ ? std::vector{last_->published.head()} : std::vector<Signed<Head>>();
    QUID_TRY(next, fetch_row(last_ ? last_->published.row.number + 1 : first_));
    if (!next) {
        return false;
    }
    auto cells = check(next->row, progress);
    if (!cells) {
        return !cells.error().is_verdict() ? tl::unexpected(cells.error())
                                           : fail("row {} is wrong: {}", next->row.number, cells.error().message);
    }
    last_ = {std::move(*next), std::move(*cells)};
    return true;
}

Result<Cells> Auditor::check(Row const& row, Progress const& progress) {
    while (row.parameters_version > charter_.version()) {
        QUID_TRY(page, source_->parameters_after(charter_.version()));
        if (page.empty()) {
            return fail("it names parameters that the bank does not show");
        }
        for (auto const& version : page) {
            QUID_CHECK(charter_.add(version));
        }
    }
    QUID_CHECK(check_figures(row));
    CheckedRow const founding;
    auto const* const previous = last_ ? &*last_ : row.number == 1 ? &founding : nullptr;
    if (previous != nullptr) {
        QUID_CHECK(check_succession(previous->published.row, row));
        QUID_CHECK(check_gaps(previous->published.row, row));
        QUID_CHECK(check_feed(previous->published.row, row));
        QUID_CHECK(check_revocations(previous->published.row, row));
    }
    QUID_TRY(cells, read_sheets(row, progress));
    if (previous != nullptr) {
        QUID_CHECK(check_changes(previous->cells, cells));
    }
    QUID_CHECK(check_sum(row, cells));
    QUID_CHECK(check_measures(row));
    if (previous != nullptr) {
        QUID_CHECK(check_new_measures(previous->published.row, row));
    }
    if (row.supplement &&
        row.prices() != prices_for(row, charter_, (previous != nullptr ? previous->published.row : row).prices())) {
        return fail("it misstates the history of the standard price");
    }
    return std::move(cells);
}

Result<> Auditor::check_figures(Row const& row) const {
    if (row.community != charter_.id() || row.parameters_version == 0 ||
        row.parameters != charter_.digest_at(row.parameters_version) ||
        !std::ranges::equal(row.keys, charter_.keys_up_to(row.parameters_version), {}, &KeyTotals::key)) {
        return fail("it is made for other keys or parameters than the bank has shown here");
    }
    for (auto const& key : row.keys) {
        if (key.outstanding() < Credits{}) {
            return fail("{} more credits in coins have come back than were withdrawn", -key.outstanding());
        }
        if (key.outstanding() > row.granted) {
            return fail("it has more credit in coins than was ever granted");
        }
    }
    if (granted_beside_gaps(row) < Credits{}) {
        return fail("its gaps cost more than was ever granted");
    }
    if (std::ranges::any_of(row.gaps(), [&](ListedGap const& listed) { return listed.gap.noticed > row.time; })) {
        return fail("it lists a gap that is later than itself");
    }
    if (row.accounts > max_accounts) {
        return fail("it has more than {} accounts", max_accounts);
    }
    return {};
}

Result<> Auditor::check_feed(Row const& previous, Row const& row) {
    auto const disagreement = fail("its coins do not agree with the bank's feed of deposits");
    // What each key's coins in the feed must still come to.
    std::map<ecash::KeyId, Credits> unlisted;
    for (std::size_t i = 0; i < row.keys.size(); ++i) {
        unlisted[row.keys[i].key] =
            row.keys[i].redeemed - (i < previous.keys.size() ? previous.keys[i].redeemed : Flow{});
    }
    auto position = previous.serials;
    while (position.length < row.serials.length) {
        QUID_TRY(page, source_->feed_after(community::FeedName::serials, position.length));
        if (page.entries.empty()) {
            return disagreement;
        }
        page.entries.resize(std::min<std::uint64_t>(page.entries.size(), row.serials.length - position.length));
        for (auto const& encoded : page.entries) {
            auto const entry = decode<community::SerialEntry>(encoded);
            if (!entry && entry.error().kind == ErrorKind::incompatible) {
                return community::runs_newer_quid("bank", "audit its ledger");
            }
            if (!entry || unlisted[entry->key] < entry->denomination) {
                return disagreement;
            }
            unlisted[entry->key] -= entry->denomination;
            position = position.after(encoded);
        }
    }
    if (position != row.serials || std::ranges::any_of(unlisted, [](auto& key) { return key.second != Credits{}; })) {
        return disagreement;
    }
    return {};
}

Result<> Auditor::check_revocations(Row const& previous, Row const& row) {
    auto position = previous.supplement.value_or(Supplement{}).revocations;
    auto const end = row.supplement.value_or(Supplement{}).revocations;
    while (position.length < end.length) {
        QUID_TRY(page, source_->feed_after(community::FeedName::revocations, position.length));
        if (page.entries.empty()) {
            break;
        }
        page.entries.resize(std::min<std::uint64_t>(page.entries.size(), end.length - position.length));
        for (auto const& entry : page.entries) {
            position = position.after(entry);
        }
    }
    if (position != end) {
        return fail("it does not agree with the bank's list of revoked accounts");
    }
    return {};
}

Result<Cells> Auditor::read_sheets(Row const& row, Progress const& progress) {
    auto const mismatch = fail("its cells are not those that the bank signed");
    Cells cells;
    Digest digest;
    for (std::size_t read = 0; read < row.accounts;) {
        QUID_TRY(page, source_->sheets(row.number, static_cast<std::uint32_t>(cells.size())));
        if (page.empty()) {
            return mismatch;
        }
        for (auto& sheet : page) {
            if (progress) {
                progress(static_cast<double>(read) / row.accounts);
            }
            if (read == row.accounts || sheet.cells.size() != std::min(cells_per_sheet, row.accounts - read)) {
                return mismatch;
            }
            QUID_CHECK(check_ranges(row, cells.size(), sheet));
            digest = sheet.digest_after(digest);
            read += sheet.cells.size();
            cells.push_back(std::move(sheet.cells));
        }
    }
    if (digest != row.sheets) {
        return mismatch;
    }
    return cells;
}

bool may_be_lost(std::uint32_t row, Gap const& gap, community::Charter const& charter) {
    auto const founded = (*charter.at(1))->era.since;
    auto const scheduled = (std::max(gap.noticed, founded) - founded) / charter.current().schedule.ledger_period;
    return row <= gap.last_doubtful_row && std::int64_t{row} - gap.row - most_unscheduled_rows <= scheduled;
}

Result<> check_current(Instant now, community::Charter const& charter, std::optional<Instant> newest) {
    auto const period = charter.current().schedule.ledger_period;
    auto const age = now - newest.value_or((*charter.at(1))->era.since);
    if (age < -community::clock_tolerance) {
        return fail_for_now("the ledger is dated {} ahead of this machine's clock", format_duration(-age));
    }
    if (age > 2 * period + community::clock_tolerance) {
        return fail_for_now("the ledger has no checked row for the last {}, though one is due every {}",
                            format_duration(age), format_duration(period));
    }
    return {};
}

} // namespace quid::ledger
