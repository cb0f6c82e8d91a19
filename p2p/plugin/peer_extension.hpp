#pragma once

#include "quid/p2p/plugin/guard.hpp"
#include "quid/p2p/plugin/peer_places.hpp"
#include "quid/p2p/plugin/trade_link.hpp"

#include <libtorrent/extensions.hpp>

namespace quid::p2p {

class TorrentExtension;

/// One connection: guards it, tells the swarm what the peer has, and starts a session if the peer is a member.
class PeerExtension final : public lt::peer_plugin, public std::enable_shared_from_this<PeerExtension> {
public:
    PeerExtension(std::shared_ptr<TorrentExtension> torrent, lt::peer_connection_handle const& connection);

    void add_handshake(lt::entry& handshake) override;
    bool on_handshake(lt::span<char const> reserved) override;
    bool on_extension_handshake(lt::bdecode_node const& handshake) override;
    bool on_extended(int length, int id, lt::span<char const> body) override;
    bool on_request(lt::peer_request const& request) override;
    bool on_interested() override;
    void sent_unchoke() override { refresh_soon(); }
    bool on_unchoke() override;
    bool on_allowed_fast(lt::piece_index_t piece) override;
    bool on_piece(lt::peer_request const& block, lt::span<char const> data) override;
    bool on_have(lt::piece_index_t piece) override;
    bool on_dont_have(lt::piece_index_t /*piece*/) override { return pieces_announced(); }
    bool on_bitfield(lt::bitfield const& /*pieces*/) override { return pieces_announced(); }
    bool on_have_all() override { return pieces_announced(); }
    bool on_have_none() override { return pieces_announced(); }
    bool can_disconnect(lt::error_code const& reason) override;
    void on_disconnect(lt::error_code const& reason) override;

    /// Brings the guard, the swarm's view and the session in line with the torrent and the time.
    void refresh(Instant now);
    /// The swarm is closing or the connection is gone.
    void leave_swarm(Instant now);
    /// Tells a member that we no longer have the piece.
    void withdraw(PieceIndex piece);
    /// The reason is for the user, unless it is empty.
    void drop(std::string const& reason);

    /// Lots have lately moved or been settled. Of a member's connections in a torrent, it is true of one at most.
    [[nodiscard]] bool is_trading(Instant now) const { return place_.holds(now); }
    /// A speed limit can hold back the last message of a trade, such as a receipt, which closing would lose.
    [[nodiscard]] bool has_unsent_trade(Instant now) const { return is_trading(now) && wire_.unsent_bytes() > 0; }
    /// Once it has shown its pass.
    [[nodiscard]] std::optional<Pseudonym> member() const;
    [[nodiscard]] PlaceHolder as_place_holder(Instant now);
    [[nodiscard]] bool has_announced_pieces() const { return has_announced_; }
    /// It may be a member, and we need the torrent's hashes to find out.
    [[nodiscard]] bool offers_session() const;
    /// It sells, but not to us.
    [[nodiscard]] bool is_foreign_seller() const;
    /// It is `compatible` unless it sells and we cannot trade with it.
    [[nodiscard]] Compatibility seller_compatibility() const;
    [[nodiscard]] TradeLink const* link() const { return link_.get(); }
    /// Only while there is a link.
    [[nodiscard]] PeerTradeStatus status(Instant now) const;

private:
    /// Until all that has been read is handled. Both sides of a session have all piece hashes, and so ask for none.
    void spare_search_for_hashes();
    void show_v2();
    [[nodiscard]] Result<> take_frame(Instant now, ByteView bytes);
    void skip_frame(ByteView bytes, Error const& error);
    void find_incompatible(Compatibility compatibility);
    [[nodiscard]] bool speaks_our_protocol() const {
        return wire_.speaks_quid() && compatibility_ == Compatibility::compatible;
    }
    bool pieces_announced();
    void refresh_soon();
    void report_to_swarm(Instant now);
    void say_hello();
    void start_session();
    [[nodiscard]] bool is_redundant(Instant now);
    [[nodiscard]] bool is_in_wage_round() const;
    [[nodiscard]] bool is_busy() const { return peer_ != nullptr && peer_->session && peer_->session->is_busy(); }
    void keep_place(Instant now);
    void tell_of_our_version();

    std::shared_ptr<TorrentExtension> torrent_;
    TradingThread& thread_;
    Wire wire_;
    Guard guard_;
    lt::tcp::endpoint endpoint_;
    std::string address_;
    bool is_outgoing_;
    Instant connected_;
    Instant last_gift_;
    PlaceClaim place_;

    Peer* peer_ = nullptr;
    bool has_announced_ = false;
    bool pieces_are_stale_ = true;
    bool refresh_is_due_ = false;
    bool is_dropped_ = false;
    bool hides_v2_ = false;

    Compatibility compatibility_ = Compatibility::compatible;
    bool knows_our_version_ = false;
    Features features_;
    std::optional<AgreementSecret> secret_;
    std::optional<Hello> ours_;
    Hello theirs_;
    std::shared_ptr<TradeLink> link_;
};

} // namespace quid::p2p
