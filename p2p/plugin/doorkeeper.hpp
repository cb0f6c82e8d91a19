#pragma once

#include "quid/cashlib/exchange/services.hpp"

namespace quid::p2p {

class TorrentExtension;

/// One torrent's passes, for another extension that keeps something from outsiders. It works before the torrent has its
/// metadata, when there can be no session. Use it only on libtorrent's network thread.
class Doorkeeper {
public:
    void serve(std::weak_ptr<TorrentExtension> torrent) { torrent_ = std::move(torrent); }

    /// It is a community torrent, so nothing of it may go to a peer in the clear.
    [[nodiscard]] bool keeps_outsiders_out() const;
    /// It is a paid torrent of the community that we have joined.
    [[nodiscard]] bool lets_members_in() const;
    /// The one that we have joined.
    [[nodiscard]] std::optional<CommunityId> community() const;

    // The proofs are made on another thread, and count against the Doorway's limit for the peer. `then` is called
    // later, unless trading has stopped. Both return false if the proof cannot be begun now.
    [[nodiscard]] bool show_pass(std::string const& address, Digest const& context, Then<ShownPass> then) const;
    [[nodiscard]] bool check_pass(std::string const& address, ShownPass pass, Digest const& context, Then<> then) const;
    /// The peer has given what our pass was shown for, so that does not count against it.
    void pass_was_honoured(std::string const& address) const;

    /// A peer keeps the metadata until we show a pass, of our own community or not. The torrent's status says so.
    void note_demand(bool is_of_our_community) const;

private:
    std::weak_ptr<TorrentExtension> torrent_;
};

} // namespace quid::p2p
