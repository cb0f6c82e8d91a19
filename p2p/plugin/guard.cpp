#include "quid/p2p/plugin/guard.hpp"

namespace quid::p2p {
namespace {

constexpr std::uint8_t choke_message = 0;
constexpr std::uint8_t unchoke_message = 1;
constexpr std::uint8_t reject_message = 16;
/// As many as libtorrent would queue.
constexpr std::size_t most_deferred_requests = 2000;

} // namespace

void FreeAllowance::refill(Instant now, std::int64_t bytes_per_second) {
    auto const elapsed = std::clamp(now - std::exchange(refilled_, now), Duration(0), Duration(1000));
    bytes_ = std::min(bytes_ + bytes_per_second * elapsed.count() / 1000, bytes_per_second);
}

bool Guard::intercepts(TradeMode mode, lt::peer_request const& request) {
    if (mode == TradeMode::ordinary) {
        return false;
    }
    if (mode == TradeMode::priority && !allowance_.is_spent()) {
        // libtorrent serves no other lengths, and a peer must not drain or fill the allowance with them.
        allowance_.spend(std::clamp(request.length, 0, 16 << 10));
        return false;
    }
    if (mode == TradeMode::priority && deferred_.size() < most_deferred_requests) {
        deferred_.push_back(request);
    } else {
        reject(request);
    }
    return true;
}

bool Guard::hides_interest(TradeMode mode) {
    has_hidden_interest_ = mode == TradeMode::paid;
    return has_hidden_interest_;
}

bool Guard::enforce(TradeMode mode) {
    if (mode == TradeMode::paid && !wire_.connection().is_choked()) {
        wire_.connection().choke_this_peer();
    }
    if (mode != TradeMode::priority || !allowance_.is_spent()) {
        hand_back_requests();
    }
    return mode == TradeMode::paid || !has_hidden_interest_;
}

void Guard::hand_back_requests() {
    if (!deferred_.empty() && !has_fast_extension_ && !wire_.connection().is_choked()) {
        // Without the fast extension, only a choke voids requests.
        wire_.send_plain(choke_message);
        wire_.send_plain(unchoke_message);
    }
    for (auto const& request : std::exchange(deferred_, {})) {
        reject(request);
    }
}

void Guard::reject(lt::peer_request const& request) {
    if (has_fast_extension_ && !wire_.is_clogged()) {
        wire_.send_plain(reject_message, {static_cast<int>(request.piece), request.start, request.length});
    }
}

} // namespace quid::p2p
