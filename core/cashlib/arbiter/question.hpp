#pragma once

#include "quid/cashlib/exchange/dispute.hpp"

namespace quid::arbiter {

/// Evidence whose header is signed and in time. What remains is whether its piece decrypts rightly.
struct Question {
    EvidenceHeader header;
    LotSummary lot;
    StreamKey key;
};

/// One party to a claim that is stored.
struct Sender {
    ContractId contract;
    bool is_buyer = false;

    [[nodiscard]] static Sender of(EvidenceHeader const& header) {
        return {header.contract, header.kind == EvidenceKind::complaint};
    }
};

/// The answer itself, if the piece could change nothing.
using Hearing = std::variant<DisputeAnswer, Question>;

} // namespace quid::arbiter
