#include "quid/p2p/policy/reputation.hpp"

#include "quid/cashlib/exchange/dispute.hpp"

#include <utility>

namespace quid::p2p {
namespace {

constexpr Duration first_ban = std::chrono::minutes(5);
constexpr Duration longest_ban = std::chrono::days(7);
constexpr Duration pseudonym_lifetime = std::chrono::days(8);
constexpr int doubtful_setbacks = 3 * static_cast<int>(Setback::failed);
/// What the arbiter charges for a claim with over thirty coins.
constexpr std::int64_t large_claim_bytes = std::int64_t{20} << 10;
/// It leaves room for a full quota of large claims of any kind.
constexpr std::int64_t most_claim_bytes =
    std::int64_t{allowance_for_any_claim(claim_allowance_bytes)} - claim_quota * large_claim_bytes;
constexpr std::int64_t most_claim_bytes_of_member = std::int64_t{256} << 10;
/// Far above every cap. Trust beyond it would only outlast more halvings.
constexpr std::int64_t most_trust = std::int64_t{1} << 30;

} // namespace

std::string short_name(Pseudonym const& member) {
    return to_hex(ByteView(member).subspan(1, 8));
}

void Reputation::restore(std::vector<Conduct> const& stored) {
    for (auto const& conduct : stored) {
        known_[conduct.member].conduct = conduct;
        claim_bytes_ += conduct.claim_bytes;
    }
}

void Reputation::met(Instant date, Pseudonym const& member, std::string const& address) {
    auto& conduct = known_[member].conduct;
    conduct.member = member;
    conduct.address = address.empty() ? conduct.address : address;
    conduct.forgotten = date + pseudonym_lifetime;
}

void Reputation::forget_old(Instant date) {
    std::erase_if(known_, [&](auto const& entry) { return entry.second.conduct.forgotten < date; });
    claim_bytes_ = 0;
    for (auto const& [member, known] : known_) {
        claim_bytes_ += known.conduct.claim_bytes;
    }
}

Reputation::Acquaintance const& Reputation::find(Pseudonym const& member) const {
    static Acquaintance const stranger;
    auto const found = known_.find(member);
    return found == known_.end() ? stranger : found->second;
}

std::int64_t Reputation::trust(Pseudonym const& member) const {
    return find(member).trust;
}

std::uint64_t Reputation::turn(Pseudonym const& member) const {
    return find(member).turn;
}

bool Reputation::is_doubtful(Pseudonym const& member) const {
    return find(member).setbacks >= doubtful_setbacks;
}

bool Reputation::owes_a_piece(Pseudonym const& member) const {
    return find(member).conduct.owes_a_piece;
}

std::optional<Instant> Reputation::banned_until(Instant date, Pseudonym const& member) const {
    auto const until = find(member).conduct.banned_until;
    return date < until ? std::optional(until) : std::nullopt;
}

std::vector<Conduct> Reputation::banned(Instant date) const {
    std::vector<Conduct> found;
    for (auto const& [member, known] : known_) {
        if (date < known.conduct.banned_until) {
            found.push_back(known.conduct);
        }
    }
    return found;
}

std::optional<Conduct> Reputation::delivered(Pseudonym const& member, std::int64_t bytes) {
    auto& known = known_[member];
    known.trust = std::min(known.trust + bytes, most_trust);
    known.setbacks = 0;
    known.turn = 0;
    return std::exchange(known.conduct.owes_a_piece, false) ? std::optional(known.conduct) : std::nullopt;
}

void Reputation::deposit_confirmed(Pseudonym const& member, std::int64_t bytes) {
    auto& trust = known_[member].trust;
    trust = std::min(trust + bytes, most_trust);
}

void Reputation::set_back(Pseudonym const& member, Setback setback) {
    auto& known = known_[member];
    known.setbacks = std::min(known.setbacks + static_cast<int>(setback), doubtful_setbacks);
    known.turn = ++turns_;
}

void Reputation::let_down(Pseudonym const& member) {
    set_back(member, Setback::failed);
    known_[member].trust /= 2;
}

Conduct Reputation::kept_a_piece(Instant date, Pseudonym const& member) {
    met(date, member);
    auto& conduct = known_[member].conduct;
    conduct.owes_a_piece = true;
    return conduct;
}

std::optional<Conduct> Reputation::ban(Instant date, Pseudonym const& member, std::string const& address,
                                       std::string const& reason) {
    met(date, member, address);
    let_down(member);
    if (banned_until(date, member)) {
        return std::nullopt;
    }
    auto& conduct = known_[member].conduct;
    conduct.banned_until = date + std::min(first_ban * (1 << std::min(conduct.offences++, 16U)), longest_ban);
    conduct.reason = reason;
    return conduct;
}

std::optional<Conduct> Reputation::unban(Instant date, std::string_view name) {
    for (auto& [member, known] : known_) {
        if (date < known.conduct.banned_until && short_name(member) == name) {
            known.conduct = {.member = member,
                             .claim_bytes = known.conduct.claim_bytes,
                             .forgotten = known.conduct.forgotten,
                             .claims = known.conduct.claims};
            return known.conduct;
        }
    }
    return std::nullopt;
}

bool Reputation::allows_order(Instant now, Pseudonym const& member) {
    auto& known = known_[member];
    return known.conduct.claim_bytes < most_claim_bytes_of_member && known.orders.take(now);
}

std::optional<Conduct> Reputation::forced_a_claim(Instant date, Pseudonym const& member, ForcedClaim const& claim,
                                                  std::int64_t bytes) {
    met(date, member);
    auto& conduct = known_[member].conduct;
    if (std::ranges::count(conduct.claims, claim.contract, &ForcedClaim::contract) > 0) {
        return std::nullopt;
    }
    conduct.claims.push_back(claim);
    conduct.claim_bytes += bytes;
    claim_bytes_ += bytes;
    return conduct;
}

std::optional<Conduct> Reputation::claim_decided(Pseudonym const& member, ContractId const& contract) {
    auto& conduct = known_[member].conduct;
    auto const claim = std::ranges::find(conduct.claims, contract, &ForcedClaim::contract);
    if (claim == conduct.claims.end()) {
        return std::nullopt;
    }
    claim->open_until = {};
    return conduct;
}

bool Reputation::leaves_room_for_claims() const {
    return claim_bytes_ < most_claim_bytes;
}

bool Reputation::allows_session(Instant now, Pseudonym const& member) {
    return known_[member].sessions.take(now);
}

bool Reputation::forgive_a_wait(Instant now, Pseudonym const& member) {
    auto const known = known_.find(member);
    if (known == known_.end() || !known->second.waits.take(now)) {
        return false;
    }
    forgive_orders(member, 1);
    return true;
}

void Reputation::forgive_orders(Pseudonym const& member, int orders) {
    known_[member].orders.give_back(orders);
}

} // namespace quid::p2p
