// The part of Audit that tells a bank which was restored from a backup from one that keeps two sets of books.
#include "quid/cashlib/wallet/audit.hpp"
#include "quid/cashlib/wallet/reminders.hpp"

namespace quid::wallet {
namespace {

constexpr std::size_t most_doubts = 32;
constexpr Duration longest_silence = std::chrono::days(1);

} // namespace

void Audit::doubt(Doubt const& doubt) {
    store_.recovery().add(doubt, most_doubts);
}

Result<> Audit::settle_doubts(Instant now, Credentials const& member) {
    Reminders reminders(context_, bank_);
    auto doubts = store_.recovery();
    while (auto const oldest = doubts.oldest_doubt()) {
        auto const& fault = oldest->fault;
        if (std::ranges::count(store_.faults(), fault.what, &LedgerFault::what) == 0) {
            auto heads = fault.evidence;
            heads.resize(std::min<std::size_t>(heads.size(), 2));
            auto is_excused = reminders.show_public(member, {.row_heads = heads});
            if (is_excused && !*is_excused && !oldest->is_from_peer) {
                is_excused = reminders.show_slips(member);
            }
            if (is_excused.value_or(false)) {
                return {};
            }
            // A bank that answers nothing at all may only be down.
            if (!is_excused && (!bank_.exchange(member, bank::RowRequest{1}) ||
                                now < doubts.note_ignored(*oldest, now) + longest_silence)) {
                return tl::unexpected(is_excused.error());
            }
            if (!oldest->is_from_peer || !reminders.is_doubtful(heads.front().value.number)) {
                record_fault(context_, fault);
            }
        }
        doubts.remove(*oldest);
    }
    return {};
}

void Audit::restart_at(std::uint32_t row) {
    std::scoped_lock const lock(running_);
    store_.update_books([&](Books& books) {
        books.first_row = row;
        store_.forget_rows();
        store_.recovery().forget_doubts();
    });
    rest_.reset();
    auto const live = context_.live();
    live->ledger_head.reset();
    live->audit_problem.clear();
}

} // namespace quid::wallet
