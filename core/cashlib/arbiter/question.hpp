#pragma once

#include "quid/cashlib/exchange/dispute.hpp"

namespace quid::arbiter {

/// Evidence whose header is signed and in time. What remains is whether its piece decrypts rightly.
struct Question {
    EvidenceHeader header;
    LotSummary lot;
    StreamKey key;
};

/// The answer itself, if the piece could change nothing.
using Hearing = std::variant<DisputeAnswer, Question>;

} // namespace quid::arbiter
