#include "quid/daemon/node/torrents/shown_error.hpp"

namespace quid::node {
namespace {

bool counts_as_error(api::WaitReason reason, bool has_lasted) {
    using enum api::WaitReason;
    switch (reason) {
    case none:
    case no_peers:
    case no_source:
    case sellers_busy:
    case interface_down:
        return false;
    // These mostly end by themselves within moments.
    case pieces_in_dispute:
    case coins_tied_up:
    case coins_elsewhere:
    case bank_limit:
    case bank_unreachable:
    case arbiter_unreachable:
    case no_pass:
        return has_lasted;
    default:
        return true;
    }
}

} // namespace

ShownError shown_error(Torrent const& torrent) {
    if (auto local = torrent.local_error(); !local.empty()) {
        return {api::ErrorSource::this_machine, std::move(local)};
    }
    if (auto wait = torrent.wait(); counts_as_error(wait.reason, torrent.trade_wait.has_lasted)) {
        return {api::ErrorSource::this_machine, std::move(wait.message)};
    }
    bool const is_finished_download = torrent.is_complete() && torrent.downloaded() > 0;
    if (auto refusal = torrent.tracker_error(); !refusal.empty() && !is_finished_download) {
        return {api::ErrorSource::tracker, std::move(refusal)};
    }
    return {};
}

} // namespace quid::node
