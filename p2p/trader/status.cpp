#include "quid/p2p/trader/status.hpp"

namespace quid::p2p {
namespace {

struct Wording {
    std::string_view name;
    std::string_view sentence;
};

Wording wording_of(WaitReason reason) {
    switch (reason) {
    case WaitReason::none:
        break;
    case WaitReason::sellers_busy:
        return {"sellers-busy", "the sellers take no more orders for now"};
    case WaitReason::price_above_limit:
        return {"price-above-limit", "the sellers' price is above this torrent's limit; raise the limit to buy"};
    case WaitReason::pieces_in_dispute:
        return {"pieces-in-dispute", "the missing pieces are in dispute; they follow when it ends"};
    case WaitReason::coins_tied_up:
        return {"coins-tied-up", "too many credits are on hold; they come free when the dispute windows end"};
    case WaitReason::budget_used:
        return {"budget-used", "the pieces cost money and the budget is used; raise the budget to go on"};
    case WaitReason::spending_cap:
        return {"spending-cap", "the daily or label spending cap is reached; wait or raise the cap"};
    case WaitReason::no_credit:
        return {"no-credit", "no credit to pay for the pieces; earn some by seeding, or ask the bank's operator"};
    case WaitReason::bank_unreachable:
        return {"bank-unreachable", "the bank is unreachable and the wallet needs it; buying resumes when it is back"};
    case WaitReason::account_frozen:
        return {"account-frozen", "the account is frozen; ask the bank's operator"};
    case WaitReason::disk:
        return {"disk", "the disk is full or cannot be written; nothing is bought until it can"};
    case WaitReason::not_a_member:
        return {"not-a-member", "the pieces are sold in a community that you have not joined; ask for an invite"};
    case WaitReason::pieces_too_large:
        return {"pieces-too-large", "pieces of more than 128 MiB cannot be traded; the torrent must be made anew"};
    }
    return {};
}

} // namespace

std::string_view name_of(WaitReason reason) {
    return wording_of(reason).name;
}

std::string_view explain(WaitReason reason) {
    return wording_of(reason).sentence;
}

} // namespace quid::p2p
