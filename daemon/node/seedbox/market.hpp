#pragma once

#include "quid/daemon/catalogue/copy/copy.hpp"
#include "quid/p2p/policy/seedbox.hpp"

namespace quid::node {

/// The catalogue and the tracker's counts at one moment. It is read from this daemon's copies, so the operator does
/// not learn what the seedbox considers.
class MarketView {
public:
    /// Asks for the news first. A refusal says what the seedbox waits for.
    [[nodiscard]] static Result<MarketView> read(catalogue::Copy& copy);

    [[nodiscard]] CommunityId const& community() const { return community_; }
    /// This daemon included.
    [[nodiscard]] p2p::Crowd crowd(TorrentId const& torrent) const;
    /// The most wanted, the free ones, and those named. None that was published from this daemon.
    [[nodiscard]] Result<std::map<TorrentId, catalogue::Entry>> entries(std::span<TorrentId const> named) const;

private:
    MarketView(catalogue::Copy& copy, CommunityId const& community, std::shared_ptr<tracker::Census const> census)
        : index_(copy.index()), community_(community), census_(std::move(census)), wishes_(index_.wishes()) {}

    catalogue::Index& index_;
    CommunityId community_;
    std::shared_ptr<tracker::Census const> census_;
    catalogue::WishDates wishes_;
};

} // namespace quid::node
