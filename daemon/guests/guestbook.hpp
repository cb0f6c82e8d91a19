#pragma once

#include "quid/cashlib/community/parameters_source.hpp"
#include "quid/daemon/guests/envelope.hpp"

#include <map>
#include <mutex>
#include <set>

namespace quid::guests {

/// Stands for a token. A member has one for each machine, and for each time that its daemon has started.
using GuestId = FixedBytes<struct GuestIdTag>;

/// A further token replaces the member's oldest.
constexpr std::size_t max_tokens_per_member = 8;

struct Admitted {
    PassScope scope{};
    Pseudonym member;
    GuestId guest;
    Bytes request;
};

/// Who has shown a pass to one server. It lives in memory only. Safe to share between threads.
class Guestbook {
public:
    /// `parameters` is asked for later versions whenever a pass is shown.
    Guestbook(std::set<PassScope> scopes, community::TlsPin const& server, community::ParametersSource parameters,
              ecash::Scheme& scheme = ecash::cl_scheme())
        : scopes_(std::move(scopes)), server_(server), parameters_(std::move(parameters)), scheme_(scheme) {}

    /// Checks the envelope's pass if it has one, which takes some milliseconds. If the guest is not admitted, the
    /// error is the encoded Reply to send.
    [[nodiscard]] tl::expected<Admitted, Bytes> admit(Instant now, ByteView envelope);
    /// Whose turn an envelope takes at the server's workers. It checks no proof.
    [[nodiscard]] std::string party_of(Instant now, ByteView envelope);

private:
    struct Entry {
        Pseudonym member;
        Day day{};
    };

    [[nodiscard]] std::optional<Pseudonym> find(Instant now, GuestId const& guest);
    [[nodiscard]] Result<> check(Instant now, Envelope const& envelope);
    [[nodiscard]] std::shared_ptr<community::Charter const> newest_charter();
    void enter(Instant now, GuestId const& guest, Entry const& entry);

    std::set<PassScope> scopes_;
    community::TlsPin server_;
    community::ParametersSource parameters_;
    ecash::Scheme& scheme_;

    std::mutex charter_mutex_;
    std::shared_ptr<community::Charter const> charter_;

    std::mutex mutex_;
    std::map<GuestId, Entry> guests_;
    /// Oldest first.
    std::map<Pseudonym, std::vector<GuestId>> guests_of_;
    Day swept_on_{};
};

} // namespace quid::guests
