#include "quid/cashlib/wallet/faults.hpp"

namespace quid::wallet {
namespace {

/// A wrong sum is wrong again in each row, and must leave room for faults of other kinds.
constexpr std::size_t most_faults_of_a_kind = 3;
constexpr std::size_t most_faults = 32;

std::string without_numbers(std::string words) {
    std::erase_if(words, [](char letter) { return letter == '-' || (letter >= '0' && letter <= '9'); });
    return words;
}

} // namespace

void record_fault(Context& context, LedgerFault const& fault) {
    bool const is_new = context.store.transact([&] {
        auto const known = context.store.faults();
        auto const alike = std::ranges::count_if(known, [&](LedgerFault const& other) {
            return without_numbers(other.what) == without_numbers(fault.what);
        });
        if (known.size() >= most_faults || std::cmp_greater_equal(alike, most_faults_of_a_kind) ||
            std::ranges::count(known, fault.what, &LedgerFault::what) > 0) {
            return false;
        }
        context.store.add_fault(fault);
        return true;
    });
    if (is_new) {
        context.changed();
    }
}

Result<community::Charter> charter_up_to(BankClient& bank, Credentials const& member, std::uint32_t version) {
    auto charter = member.charter;
    if (charter.version() < version) {
        QUID_CHECK(
            extend_charter(charter, [&](bank::Request const& request) { return bank.exchange(member, request); }));
    }
    return charter;
}

} // namespace quid::wallet
