#include "quid/cashlib/wallet/row_walk.hpp"

namespace quid::wallet {

Result<RowWalk::End> RowWalk::run(std::optional<ledger::CheckedRow> previous, std::uint32_t first,
                                  ledger::Progress const& progress) const {
    ledger::Auditor auditor(bank::ledger_source(ask), charter, std::move(previous), first);
    int wrong_rows = 0;
    for (auto number = first;; ++number) {
        auto const advanced = auditor.advance([&](double part) {
            if (progress) {
                progress((number - first + part) / (std::max(auditor.published(), number) - first + 1.0));
            }
        });
        if (advanced && !*advanced) {
            return End{auditor.published()};
        }
        if (advanced) {
            QUID_CHECK(on_sound(*auditor.last()));
            continue;
        }
        if (!advanced.error().is_verdict()) {
            return tl::unexpected(advanced.error());
        }
        on_wrong(number, {advanced.error().message, auditor.evidence()});
        if (number >= auditor.published() || ++wrong_rows == most_wrong_rows) {
            return End{auditor.published(), number >= auditor.published()};
        }
        auditor = ledger::Auditor(bank::ledger_source(ask), charter, std::nullopt, number + 1);
    }
}

} // namespace quid::wallet
