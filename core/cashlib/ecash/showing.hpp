// What a Scheme needs to issue and show passes.
#pragma once

#include "quid/cashlib/ecash/pass.hpp"

namespace quid::ecash {

using PassRequest = Opaque<struct PassRequestTag>;
using PassAnswer = Opaque<struct PassAnswerTag>;
/// The bank's signature on an account's `sk` and a day, with the `sk`.
using Pass = Opaque<struct PassTag, SecretBytes>;

/// All that is public about one showing of a pass. The challenge of its proof covers it.
struct Showing {
    CommunityId community;
    Day day{};
    PassScope scope = PassScope::peer;
    Digest context;

    /// An account has one pseudonym for each of these. All but a publisher's change on Mondays, at midnight UTC.
    [[nodiscard]] Digest pseudonym_scope() const;
    [[nodiscard]] Digest digest() const;
};

} // namespace quid::ecash
