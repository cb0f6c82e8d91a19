#include "quid/p2p/trader/status.hpp"

namespace quid::p2p {

std::string_view explain(WaitReason reason) {
    switch (reason) {
    case WaitReason::none:
        break;
    case WaitReason::sellers_busy:
        return "the sellers take no more orders for now";
    case WaitReason::sellers_too_old:
        return "the sellers run a version of Quid that is too old for this one; they must upgrade";
    case WaitReason::sellers_too_new:
        return "the sellers run a newer version of Quid; upgrade Quid to buy from them";
    case WaitReason::paid_before:
        return "pieces that you paid for are missing; put the files back, or allow buying them again";
    case WaitReason::internal_error:
        return "a trade has stopped at an error in Quid, which the torrent's events name; restart Quid";
    case WaitReason::price_above_limit:
        return "the sellers' price is above this torrent's limit; raise the limit to buy";
    case WaitReason::sellers_banned:
        return "the only sellers are banned for cheating; wait, or lift the ban";
    case WaitReason::pieces_in_dispute:
        return "a trade was interrupted; Quid is getting the key to its pieces from the arbiter";
    case WaitReason::key_overdue:
        return "a trade was interrupted and no key has come; wait, or allow buying its pieces again";
    case WaitReason::coins_tied_up:
        return "your credit is on hold for other trades; buying goes on when it comes free";
    case WaitReason::bank_limit:
        return "the wallet needs other coins, and the bank's limits allow none yet; buying goes on when they do";
    case WaitReason::coins_elsewhere:
        return "your credit is on another of your machines; buying goes on within a minute or two if that is running";
    case WaitReason::no_pass:
        return "the bank has not given this account today's pass; the wallet says why";
    case WaitReason::arbiter_unreachable:
        return "the arbiter has not been reached yet; trading starts when it answers";
    case WaitReason::wrong_clock:
        return "this machine's clock is more than an hour away from the bank's; set the clock";
    case WaitReason::budget_used:
        return "the pieces cost money and the budget is used; raise the budget to go on";
    case WaitReason::spending_cap:
        return "the daily or label spending cap is reached; wait or raise the cap";
    case WaitReason::no_credit:
        return "no credit to pay for the pieces; earn some by seeding, or ask the bank's operator";
    case WaitReason::bank_unreachable:
        return "the bank is unreachable and the wallet needs it; buying resumes when it is back";
    case WaitReason::account_frozen:
        return "the account is frozen; ask the bank's operator";
    case WaitReason::superseded:
        return "another folder has taken the account over; run `quid take-over` to use it here";
    case WaitReason::disk:
        return "the disk is full or cannot be written; nothing is bought until it can";
    case WaitReason::not_a_member:
        return "the pieces are sold in a community that you have not joined; ask for an invite";
    case WaitReason::wallet_locked:
        return "the wallet is locked; `quid wallet` says how to unlock it";
    case WaitReason::pieces_too_large:
        return "pieces of more than 128 MiB cannot be traded; the torrent must be made anew";
    }
    return {};
}

} // namespace quid::p2p
