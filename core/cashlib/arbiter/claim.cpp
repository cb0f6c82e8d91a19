#include "quid/cashlib/arbiter/claim.hpp"

namespace quid::arbiter {
namespace {

bool holds_winnings(Claim const& claim) {
    return claim.award || claim.return_key;
}

void drop_winnings(Claim& claim) {
    claim.award.reset();
    claim.return_key.reset();
}

void decide_as(Claim& claim, Stage stage) {
    claim.stage = stage;
    claim.progress = {};
}

} // namespace

std::optional<ClaimState> Claim::listed_state() const {
    switch (stage) {
    case Stage::half_made:
        return std::nullopt;
    case Stage::open:
    case Stage::key_won:
        return ClaimState::open;
    case Stage::voided:
        return ClaimState::voided;
    case Stage::awarded:
        return ClaimState::awarded;
    case Stage::key_settled:
    case Stage::lost:
        break;
    }
    return ClaimState::closed;
}

Instant Claim::windows_end() const {
    return terms.return_goods ? complaints_end() + windows.complaint : complaints_end();
}

void Claim::win() {
    // A barter whose return key does not open has nothing but the collateral to award.
    decide_as(*this, return_key ? Stage::key_won : Stage::awarded);
}

void Claim::forfeit_collateral() {
    decide_as(*this, Stage::awarded);
    return_key.reset();
    winnings_fetched.reset();
}

void Claim::make_void() {
    decide_as(*this, Stage::voided);
    drop_winnings(*this);
}

std::optional<Instant> Claim::due() const {
    switch (stage) {
    case Stage::half_made:
        return terms.deadline;
    case Stage::open:
        return complaints_end();
    case Stage::voided:
    case Stage::key_won:
        return windows_end();
    case Stage::awarded:
    case Stage::key_settled:
    case Stage::lost:
        break;
    }
    auto const& fetched = holds_winnings(*this) ? winnings_fetched : key_fetched;
    return fetched ? std::optional(std::max(windows_end(), *fetched + kept_after_fetch)) : std::nullopt;
}

bool Claim::lapse() {
    if (stage == Stage::open && terms.return_goods) {
        decide_as(*this, Stage::lost);
        drop_winnings(*this);
    } else if (stage == Stage::open) {
        win();
    } else if (stage == Stage::key_won) {
        stage = Stage::key_settled;
        award.reset();
    } else if (stage != Stage::half_made && holds_winnings(*this)) {
        drop_winnings(*this);
    } else {
        return false;
    }
    return true;
}

} // namespace quid::arbiter
