#pragma once

#include "quid/p2p/plugin/guard.hpp"
#include "quid/p2p/plugin/peer_places.hpp"
#include "quid/p2p/plugin/piece_layers.hpp"
#include "quid/p2p/plugin/piece_reader.hpp"
#include "quid/p2p/plugin/piece_writer.hpp"
#include "quid/p2p/plugin/trade_report.hpp"
#include "quid/p2p/policy/free_supply.hpp"

#include <libtorrent/extensions.hpp>

namespace quid::p2p {

class PeerExtension;

[[nodiscard]] PieceSet to_piece_set(lt::typed_bitfield<lt::piece_index_t> const& pieces);

/// One torrent: keeps its Swarm in step with libtorrent. An ordinary torrent has no open swarm until a member asks.
class TorrentExtension final : public lt::torrent_plugin,
                               public EngineTorrent,
                               public std::enable_shared_from_this<TorrentExtension> {
public:
    TorrentExtension(std::shared_ptr<TradingThread> thread, lt::torrent_handle const& handle, TorrentId const& id,
                     TorrentTerms terms);

    std::shared_ptr<lt::peer_plugin> new_connection(lt::peer_connection_handle const& connection) override;
    void on_files_checked() override;
    bool on_resume() override;
    void on_state(lt::torrent_status::state_t state) override;
    void on_piece_pass(lt::piece_index_t piece) override;

    [[nodiscard]] LotContents describe(PieceList const& pieces) const override;
    void remove_under_way(PieceSet& pieces) const override;
    [[nodiscard]] bool can_store() const override { return can_store_ && !is_visitor_; }
    [[nodiscard]] bool is_behind() const override { return writer_ && writer_->is_behind(); }

    /// It has no files, and is here for a patron's round.
    void only_visit() { is_visitor_ = true; }
    [[nodiscard]] bool is_visitor() const { return is_visitor_; }
    void set_terms(Instant now, TorrentTerms terms);
    void urge(Urgency urgency);
    /// Opens the swarm if it should be open, and looks at every peer.
    void refresh(Instant now);
    /// Called more often than libtorrent's own `tick`, and also while the torrent is paused.
    void look_around(Instant now);
    /// The torrent has left the session, or trading stops.
    void detach(Instant now);

    /// Opens the swarm and loads the piece hashes, as far as that is possible yet.
    void prepare_for_members(Instant now);
    /// Under the lock of libtorrent's alerts, so it must not call libtorrent.
    void take_hashes(lt::add_torrent_params const& resume_data);
    /// True if a connection should end, so that the next can bring missing hashes. `dialled` is then dialled again.
    [[nodiscard]] bool gives_up_on_hashes(Instant now, Instant connected,
                                          std::optional<lt::tcp::endpoint> const& dialled);
    void tell(Gravity gravity, std::string const& news) const {
        thread_->chronicle.tell(wall_clock(), id_, gravity, news);
    }
    /// True, once for each address, if a member there has not yet been told that its Quid is too old.
    [[nodiscard]] bool must_tell(lt::address const& old_member);
    [[nodiscard]] bool keeps_place_for(Instant now, Pseudonym const& member) const;
    /// Closing its connections now would cut a trade short.
    [[nodiscard]] bool is_busy(Instant now) const;
    /// It must be looked after often.
    [[nodiscard]] bool has_work() const {
        return !peers_.empty() || (writer_ && !writer_->is_idle()) || (can_store_ && !is_finished_);
    }
    [[nodiscard]] Crowd crowd(Instant now) const;
    /// Makes room for peers that have not been tried, if the torrent or the session has none.
    void turn_over_peers(Instant now, bool session_is_full);
    /// See Doorkeeper.
    void note_demand(Instant now, bool is_of_our_community);
    void review_hold(Instant now);
    void remove_peer(Instant now, PeerExtension& peer);

    [[nodiscard]] TradingThread& thread() const { return *thread_; }
    [[nodiscard]] lt::torrent_handle const& handle() const { return handle_; }
    /// Null unless it is open.
    [[nodiscard]] Swarm* swarm() const { return swarm_; }
    [[nodiscard]] TradeMode mode() { return stance_of(terms_, mark()).mode; }
    /// The one in its info dictionary.
    [[nodiscard]] std::optional<PaidMark> const& mark();
    /// Set for a community torrent.
    [[nodiscard]] std::optional<CommunityId> community();
    [[nodiscard]] bool is_foreign();
    [[nodiscard]] bool wants_trade();
    [[nodiscard]] bool is_checked() const { return writer_ != nullptr; }
    [[nodiscard]] bool has_hashes() const { return piece_layers_.has_value(); }
    [[nodiscard]] bool has_many_files() const { return piece_layers_ && piece_layers_->size() > 500; }
    [[nodiscard]] FreeAllowance& free_allowance() { return free_allowance_; }
    [[nodiscard]] FreeSupply& free_supply() { return free_supply_; }
    [[nodiscard]] Damage const& damage() const { return damage_; }
    [[nodiscard]] PieceReader& reader() { return reader_; }
    /// Only while the torrent is checked.
    [[nodiscard]] PieceWriter& writer() { return *writer_; }

    /// Adds what the swarm cannot know: rates, and reasons that lie outside it.
    void complete_status(Instant now, TradeReport& status);
    [[nodiscard]] std::vector<PeerTradeStatus> peer_statuses(Instant now) const;

private:
    [[nodiscard]] WaitReason wait_for_metadata(Instant now);
    [[nodiscard]] WaitReason wait_for_membership() const;
    [[nodiscard]] WaitReason wait_for_versions() const;
    void withdraw(PieceFacts const& piece);
    void open_swarm();
    void close_swarm(Instant now);
    void follow_engine();

    std::shared_ptr<TradingThread> thread_;
    lt::torrent_handle handle_;
    TorrentId id_;
    TorrentTerms terms_;
    /// Null until the metadata is known.
    std::shared_ptr<lt::torrent_info const> torrent_;
    std::optional<std::vector<PieceLayer>> piece_layers_;
    std::optional<PaidMark> mark_;
    Swarm* swarm_ = nullptr;
    PieceReader reader_;
    Damage damage_;
    std::shared_ptr<PieceWriter> writer_;
    FreeAllowance free_allowance_;
    FreeSupply free_supply_;
    std::vector<std::shared_ptr<PeerExtension>> peers_;
    std::vector<lt::download_priority_t> priorities_;
    /// For a swarm that opens later.
    Urgency urgency_;
    Instant first_connection_;
    Instant next_look_for_hashes_;
    std::optional<Instant> hashes_wanted_since_;
    /// Until when we count on a peer that has asked for a pass before it gives the metadata.
    Instant own_pass_wanted_until_;
    Instant foreign_pass_wanted_until_;
    std::set<lt::tcp::endpoint> redialled_;
    std::set<lt::address> told_of_version_;
    bool awaits_hashes_ = false;
    bool is_visitor_ = false;
    bool is_detached_ = false;
    bool is_finished_ = false;
    bool can_store_ = false;
    bool disk_is_failing_ = false;
};

} // namespace quid::p2p
