#pragma once

#include "quid/base/time.hpp"
#include "quid/base/token_bucket.hpp"
#include "quid/cashlib/values.hpp"

#include <map>

namespace quid::p2p {

/// A claim that we opened because a member did not pay.
struct ForcedClaim {
    ContractId contract;
    /// By the arbiter's clock, until when it may count against our quota. Zero once we know that it is decided.
    Instant open_until;

    static auto fields(auto& self) { return std::tie(self.contract, self.open_until); }
};

/// What a member has done wrong this week. It outlasts a restart. Its times are by the calendar.
struct Conduct {
    Pseudonym member;
    /// Where it last connected from.
    std::string address;
    std::uint32_t offences = 0;
    Instant banned_until;
    std::string reason;
    /// It took a piece in a swap without collateral, and has delivered none since.
    bool owes_a_piece = false;
    /// What the claims that it made us open take up at the arbiter.
    std::int64_t claim_bytes = 0;
    /// Its pseudonym has run out by then.
    Instant forgotten;
    /// Decided ones stay, since a sale may ask for its claim again after any restart.
    std::vector<ForcedClaim> claims;

    static auto fields(auto& self) {
        return std::tie(self.member, self.address, self.offences, self.banned_until, self.reason, self.owes_a_piece,
                        self.claim_bytes, self.forgotten, self.claims);
    }
};

/// What users call a member.
[[nodiscard]] std::string short_name(Pseudonym const& member);

/// Its number is its weight.
enum class Setback : std::uint8_t {
    /// We could not place an order, which may be our own wallet's doing.
    unplaced = 0,
    /// It declined a barter at once, as honest partners often do.
    declined = 1,
    failed = 3,
};

/// What we know of other members, by their pseudonyms. Calls that return a Conduct have changed it, and it should be
/// stored. `now` is monotonic, and `date` is by the calendar.
class Reputation {
public:
    void restore(std::vector<Conduct> const& stored);
    /// An empty address leaves the last one.
    void met(Instant date, Pseudonym const& member, std::string const& address = {});
    void forget_old(Instant date);

    /// In bytes. It grows with right keys and confirmed deposits, and halves with each lot that goes wrong.
    [[nodiscard]] std::int64_t trust(Pseudonym const& member) const;
    /// Zero if nothing has gone wrong since it last delivered pieces, and otherwise higher the later its last setback.
    /// Sellers are asked in this order, so those that fail cannot keep the last pieces from one that would not.
    [[nodiscard]] std::uint64_t turn(Pseudonym const& member) const;
    /// It has kept pieces waiting in vain again and again since it last delivered any.
    [[nodiscard]] bool is_doubtful(Pseudonym const& member) const;
    [[nodiscard]] bool owes_a_piece(Pseudonym const& member) const;
    /// Nothing if it is not banned.
    [[nodiscard]] std::optional<Instant> banned_until(Instant date, Pseudonym const& member) const;
    [[nodiscard]] std::vector<Conduct> banned(Instant date) const;

    std::optional<Conduct> delivered(Pseudonym const& member, std::int64_t bytes);
    void deposit_confirmed(Pseudonym const& member, std::int64_t bytes);
    /// Pieces waited for it in vain. That costs no trust, but others are asked first.
    void set_back(Pseudonym const& member, Setback setback);
    void let_down(Pseudonym const& member);
    Conduct kept_a_piece(Instant date, Pseudonym const& member);
    /// Nothing if it is banned already: the lots that were in flight with the first are the same offence.
    std::optional<Conduct> ban(Instant date, Pseudonym const& member, std::string const& address,
                               std::string const& reason);
    /// Also forgives its earlier offences. Nothing if nobody of that short name is banned.
    std::optional<Conduct> unban(Instant date, std::string_view name);

    /// Each order costs us a proof's check or an upload. False if it has lately caused too many without paying.
    [[nodiscard]] bool allows_order(Instant now, Pseudonym const& member);
    void forgive_orders(Pseudonym const& member, int orders);
    /// Forgives one that we have kept waiting, unless that has happened more than once a second.
    [[nodiscard]] bool forgive_a_wait(Instant now, Pseudonym const& member);
    /// Each claim uses up some of what the arbiter allows us in a week, so a member that forces many gets no more lots.
    /// Nothing if this one is counted already.
    std::optional<Conduct> forced_a_claim(Instant date, Pseudonym const& member, ForcedClaim const& claim,
                                          std::int64_t bytes);
    /// Nothing if it forced no such claim.
    std::optional<Conduct> claim_decided(Pseudonym const& member, ContractId const& contract);
    /// The arbiter's weekly allowance still has room for all the claims that we might have to open.
    [[nodiscard]] bool leaves_room_for_claims() const;
    /// False if it has lately started too many sessions, each of which cost us two proofs.
    [[nodiscard]] bool allows_session(Instant now, Pseudonym const& member);

private:
    struct Acquaintance {
        Conduct conduct;
        std::int64_t trust = 0;
        int setbacks = 0;
        std::uint64_t turn = 0;
        TokenBucket<Instant> orders{96, std::chrono::seconds(10)};
        TokenBucket<Instant> waits{8, std::chrono::seconds(1)};
        TokenBucket<Instant> sessions{256, std::chrono::seconds(1)};
    };

    [[nodiscard]] Acquaintance const& find(Pseudonym const& member) const;

    std::map<Pseudonym, Acquaintance> known_;
    std::uint64_t turns_ = 0;
    std::int64_t claim_bytes_ = 0;
};

} // namespace quid::p2p
