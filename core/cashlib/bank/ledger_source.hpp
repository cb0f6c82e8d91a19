#pragma once

#include "quid/cashlib/bank/messages.hpp"

namespace quid::bank {

using Ask = std::function<Result<Reply>(Request const&)>;

/// A bank's ledger, as its replies to public requests show it.
[[nodiscard]] std::unique_ptr<ledger::Source> ledger_source(Ask ask);

} // namespace quid::bank
