// Whose turn a request to a bank or an arbiter takes. docs/server-limits.md says what follows for members.
#pragma once

#include "quid/daemon/http/message.hpp"
#include "quid/daemon/services/stores.hpp"

namespace quid::services {

/// A read of what is public at the bank is never longer than this, and a signed request always is.
constexpr std::size_t longest_public_read = 64;

constexpr std::string_view party_of_late_readers = "readers who are far behind";

/// The line in which a request waits to be looked at. Reads of what is public hold up no signed request, and large
/// requests no small one.
[[nodiscard]] std::string line_by_size(http::Request const& request);

// The party whose requests are served one at a time. Empty for a request that takes no longer to answer than to look
// at.

[[nodiscard]] std::string party_at_bank(BankFront& bank, ByteView request);
[[nodiscard]] std::string party_at_reading(BankFront& bank, ByteView request);
[[nodiscard]] std::string party_at_claims_feed(arbiter::Arbiter& arbiter, ByteView request);
[[nodiscard]] std::string party_at_arbiter(arbiter::Arbiter& arbiter, ByteView request);

} // namespace quid::services
