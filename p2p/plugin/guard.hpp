#pragma once

#include "quid/p2p/plugin/wire.hpp"
#include "quid/p2p/policy/torrent_terms.hpp"

namespace quid::p2p {

/// What a torrent in priority mode may still send for free.
class FreeAllowance {
public:
    /// It saves up for a second at most.
    void refill(Instant now, std::int64_t bytes_per_second);
    [[nodiscard]] bool is_spent() const { return bytes_ <= 0; }
    void spend(std::int64_t bytes) { bytes_ -= bytes; }

private:
    std::int64_t bytes_ = 0;
    Instant refilled_;
};

/// Stands between one peer's plain BitTorrent requests and the torrent's data.
class Guard {
public:
    Guard(Wire& wire, FreeAllowance& allowance) : wire_(wire), allowance_(allowance) {}

    void set_fast_extension(bool supported) { has_fast_extension_ = supported; }

    /// True if libtorrent must not see the request. This alone keeps paid data in: choking does not.
    [[nodiscard]] bool intercepts(TradeMode mode, lt::peer_request const& request);
    /// True if libtorrent must not see that the peer is interested, lest it unchoke it and drop it for not asking.
    [[nodiscard]] bool hides_interest(TradeMode mode);
    /// False if the peer has to connect anew, because libtorrent cannot be told of an interest that was hidden.
    [[nodiscard]] bool enforce(TradeMode mode);

private:
    void reject(lt::peer_request const& request);
    void hand_back_requests();

    Wire& wire_;
    FreeAllowance& allowance_;
    /// Requests beyond the free rate. libtorrent cannot be given them later, so the peer is made to ask again.
    std::vector<lt::peer_request> deferred_;
    bool has_fast_extension_ = false;
    bool has_hidden_interest_ = false;
};

} // namespace quid::p2p
