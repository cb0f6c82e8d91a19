// The part of Audit that tells a bank which was restored from a backup from one that keeps two sets of books.
#include "quid/cashlib/wallet/audit.hpp"
#include "quid/cashlib/wallet/reminders.hpp"

namespace quid::wallet {
namespace {

constexpr std::size_t most_doubts = 32;

} // namespace

void Audit::doubt(Doubt const& doubt) {
    std::scoped_lock const lock(doubting_);
    auto const is_same = [&](Doubt const& other) { return other.fault.what == doubt.fault.what; };
    if (doubts_.size() < most_doubts && std::ranges::none_of(doubts_, is_same)) {
        doubts_.push_back(doubt);
    }
}

Result<> Audit::settle_doubts(Credentials const& member) {
    Reminders reminders(context_, bank_);
    std::unique_lock lock(doubting_);
    while (!doubts_.empty()) {
        auto const [fault, is_from_peer] = doubts_.front();
        lock.unlock();
        if (std::ranges::count(store_.faults(), fault.what, &LedgerFault::what) == 0) {
            auto heads = fault.evidence;
            heads.resize(std::min<std::size_t>(heads.size(), 2));
            QUID_TRY(
                is_excused,
                reminders.show_public(member, {.row_heads = heads}).and_then([&, named = !is_from_peer](bool has_gap) {
                    return !has_gap && named ? reminders.show_slips(member) : has_gap;
                }));
            if (is_excused) {
                return {};
            }
            if (!is_from_peer || !reminders.is_doubtful(heads.front().value.number)) {
                record_fault(context_, fault);
            }
        }
        lock.lock();
        doubts_.erase(doubts_.begin());
    }
    return {};
}

void Audit::restart_at(std::uint32_t row) {
    std::scoped_lock const lock(running_, doubting_);
    store_.update_books([&](Books& books) {
        books.first_row = row;
        store_.forget_rows();
    });
    rest_.reset();
    doubts_.clear();
    auto const live = context_.live();
    live->ledger_head.reset();
    live->audit_problem.clear();
}

} // namespace quid::wallet
