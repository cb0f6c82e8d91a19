#pragma once

#include "quid/daemon/rpc/schema/torrent_fields.hpp"
#include "quid/p2p/trader/status.hpp"

namespace quid::node {

/// What the control API calls one of trading's reasons.
[[nodiscard]] constexpr api::WaitReason public_reason(p2p::WaitReason reason) {
    switch (reason) {
    case p2p::WaitReason::none:
        break;
    case p2p::WaitReason::sellers_busy:
        return api::WaitReason::sellers_busy;
    case p2p::WaitReason::price_above_limit:
        return api::WaitReason::price_above_limit;
    case p2p::WaitReason::pieces_in_dispute:
        return api::WaitReason::pieces_in_dispute;
    case p2p::WaitReason::coins_tied_up:
        return api::WaitReason::coins_tied_up;
    case p2p::WaitReason::coins_elsewhere:
        return api::WaitReason::coins_elsewhere;
    case p2p::WaitReason::bank_limit:
        return api::WaitReason::bank_limit;
    case p2p::WaitReason::budget_used:
        return api::WaitReason::budget_used;
    case p2p::WaitReason::spending_cap:
        return api::WaitReason::spending_cap;
    case p2p::WaitReason::no_credit:
        return api::WaitReason::no_credit;
    case p2p::WaitReason::bank_unreachable:
        return api::WaitReason::bank_unreachable;
    case p2p::WaitReason::account_frozen:
        return api::WaitReason::account_frozen;
    case p2p::WaitReason::superseded:
        return api::WaitReason::superseded;
    case p2p::WaitReason::sellers_too_old:
        return api::WaitReason::sellers_too_old;
    case p2p::WaitReason::sellers_too_new:
        return api::WaitReason::sellers_too_new;
    case p2p::WaitReason::paid_before:
        return api::WaitReason::paid_before;
    case p2p::WaitReason::internal_error:
        return api::WaitReason::internal_error;
    case p2p::WaitReason::sellers_banned:
        return api::WaitReason::sellers_banned;
    case p2p::WaitReason::key_overdue:
        return api::WaitReason::key_overdue;
    case p2p::WaitReason::no_pass:
        return api::WaitReason::no_pass;
    case p2p::WaitReason::arbiter_unreachable:
        return api::WaitReason::arbiter_unreachable;
    case p2p::WaitReason::wrong_clock:
        return api::WaitReason::wrong_clock;
    case p2p::WaitReason::disk:
        return api::WaitReason::disk;
    case p2p::WaitReason::not_a_member:
        return api::WaitReason::not_a_member;
    case p2p::WaitReason::wallet_locked:
        return api::WaitReason::wallet_locked;
    case p2p::WaitReason::pieces_too_large:
        return api::WaitReason::pieces_too_large;
    }
    return api::WaitReason::none;
}

} // namespace quid::node
