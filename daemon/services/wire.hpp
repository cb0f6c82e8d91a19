// How members talk to a bank and an arbiter: each request is a POST of one encoded value over pinned TLS.
#pragma once

#include "quid/cashlib/exchange/dispute.hpp"

namespace quid::services {

/// Carries what `Bank::answer` takes and gives.
constexpr std::string_view bank_path = "/bank";
/// Carries what `Arbiter::answer_reader` takes and gives.
constexpr std::string_view claims_path = "/claims";
/// A DisputeRequest, answered with a DisputeReply.
constexpr std::string_view dispute_path = "/dispute";
/// Carries a guest's envelope, and its reply. So does `tracker::request_path`.
constexpr std::string_view catalogue_path = "/catalogue";

/// A server answers with the first to a request in a format that it has dropped, and with the second to one in a format
/// that it does not know yet. A bank says the second with Refusal::malformed.
constexpr unsigned status_member_too_old = 426;
constexpr unsigned status_server_too_old = 501;

/// The arbiter's own no. An HTTP error is never that, so a member tries again after one.
struct DisputeRefusal {
    std::string message;
    bool transient = false;

    static auto fields(auto& self) { return std::tie(self.message, self.transient); }
};

using DisputeReply = std::variant<DisputeAnswer, DisputeRefusal>;

/// Bytes a second. Each side gives a request that much longer for its body.
constexpr std::size_t slowest_upload = 16 << 10;

} // namespace quid::services
