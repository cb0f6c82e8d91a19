#pragma once

#include "quid/cashlib/values.hpp"

namespace quid::ledger {

/// A bank's public word that it has lost things that it signed, as when it was restored from a backup.
struct Gap {
    static constexpr std::string_view signing_label = "quid gap";

    /// The gap accounts for all that the bank signed until then.
    Instant noticed;
    /// The first row that lists it.
    std::uint32_t row = 0;
    /// No lost row has a higher number. A head bears no date, so two heads up to this number prove nothing.
    std::uint32_t last_doubtful_row = 0;

    bool operator==(Gap const&) const = default;
    static auto fields(auto& self) { return std::tie(self.noticed, self.row, self.last_doubtful_row); }
};

struct ListedGap {
    Gap gap;
    /// The credit that was granted to keep the bank's signed word. It falls as members bring their withdrawals.
    Credits cost{};

    static auto fields(auto& self) { return std::tie(self.gap, self.cost); }
};

} // namespace quid::ledger
