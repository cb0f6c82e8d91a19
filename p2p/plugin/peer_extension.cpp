#include "quid/p2p/plugin/peer_extension.hpp"

#include "quid/base/random.hpp"
#include "quid/p2p/plugin/dialect_entry.hpp"
#include "quid/p2p/plugin/torrent_extension.hpp"

#include <libtorrent/bdecode.hpp>
#include <libtorrent/entry.hpp>

#include <sstream>

namespace quid::p2p {
namespace {

constexpr auto extension_name = "quid";
/// Ours to choose. libtorrent's own extensions have the lowest numbers.
constexpr int our_extension_id = 81;
/// Time for a buyer that came back to be shown its keys and to pay.
constexpr Duration shortest_connection = std::chrono::seconds(2);

} // namespace

PeerExtension::PeerExtension(std::shared_ptr<TorrentExtension> torrent, lt::peer_connection_handle const& connection)
    : torrent_(std::move(torrent)), thread_(torrent_->thread()), wire_(connection),
      guard_(wire_, torrent_->free_allowance()), endpoint_(connection.remote()),
      address_(subscriber_address(endpoint_)), is_outgoing_(connection.is_outgoing()), connected_(running_clock()) {}

void PeerExtension::add_handshake(lt::entry& handshake) {
    handshake["m"][extension_name] = our_extension_id;
    write_dialect(Dialect::ours(), handshake);
}

// Both handshake hooks must return true: false removes the plugin, and its guard with it.
bool PeerExtension::on_handshake(lt::span<char const> reserved) {
    guard_.set_fast_extension((reserved[7] & 0x04) != 0);
    return true;
}

bool PeerExtension::on_extension_handshake(lt::bdecode_node const& handshake) {
    if (auto const names = handshake.dict_find_dict("m"); names && !wire_.speaks_quid()) {
        wire_.set_extension_id(static_cast<std::uint8_t>(names.dict_find_int_value(extension_name, 0)));
        wire_.set_withdrawal_id(static_cast<std::uint8_t>(names.dict_find_int_value("lt_donthave", 0)));
        auto const dialect = read_dialect(handshake);
        features_ = dialect.features_in_common();
        if (wire_.speaks_quid()) {
            find_incompatible(dialect.compatibility());
        }
        refresh_soon();
    }
    return true;
}

bool PeerExtension::on_request(lt::peer_request const& request) {
    return guard_.intercepts(torrent_->mode(), request);
}

bool PeerExtension::on_interested() {
    return guard_.hides_interest(torrent_->mode());
}

// A visitor has nowhere to put what a peer gives away.
bool PeerExtension::on_unchoke() {
    return torrent_->is_visitor();
}

bool PeerExtension::on_allowed_fast(lt::piece_index_t /*piece*/) {
    return theirs_.charges || torrent_->is_visitor();
}

bool PeerExtension::on_piece(lt::peer_request const& block, lt::span<char const> /*data*/) {
    if (peer_ != nullptr && !theirs_.charges) {
        last_gift_ = running_clock();
        torrent_->free_supply().received(last_gift_, block.length);
    }
    return false;
}

// After each HAVE, libtorrent looks through all files for v2 hashes to ask for, unless the peer speaks only v1.
void PeerExtension::spare_search_for_hashes() {
    if (link_ && torrent_->has_many_files() && wire_.set_speaks_v2(false)) {
        hides_v2_ = true;
        thread_.post(TradingThread::while_alive(this, [this](Instant) { show_v2(); }));
    }
}

void PeerExtension::show_v2() {
    if (std::exchange(hides_v2_, false)) {
        wire_.set_speaks_v2(true);
    }
}

bool PeerExtension::on_have(lt::piece_index_t piece) {
    spare_search_for_hashes();
    if (peer_ != nullptr && has_announced_) {
        torrent_->swarm()->add_piece(*peer_, static_cast<PieceIndex>(static_cast<int>(piece)));
        return false;
    }
    return pieces_announced();
}

// The hooks run before libtorrent has checked and stored what they announce, so it is read back afterwards.
bool PeerExtension::pieces_announced() {
    has_announced_ = true;
    pieces_are_stale_ = true;
    refresh_soon();
    return false;
}

bool PeerExtension::can_disconnect(lt::error_code const& reason) {
    bool const looks_idle = reason == lt::errors::timed_out_no_interest || reason == lt::errors::timed_out_no_request;
    return !looks_idle || !is_trading(running_clock());
}

std::optional<Pseudonym> PeerExtension::member() const {
    return peer_ != nullptr && peer_->session ? peer_->session->peer().member : std::nullopt;
}

void PeerExtension::keep_place(Instant now) {
    if (auto const name = member(); name && link_) {
        auto const traffic = link_->traffic();
        place_.observe(now, traffic.sent + traffic.received, peer_->session->is_settling(),
                       [&] { return torrent_->keeps_place_for(now, *name); });
    }
    wire_.set_highest_rank(is_trading(now));
}

PlaceHolder PeerExtension::as_place_holder(Instant now) {
    lt::peer_info info{};
    if (wire_.is_open()) {
        wire_.connection().get_peer_info(info);
    }
    return {is_trading(now), static_cast<bool>(info.flags & lt::peer_info::interesting),
            info.total_download / ((now - connected_) / std::chrono::seconds(1) + 1)};
}

void PeerExtension::withdraw(PieceIndex piece) {
    if (link_) {
        wire_.send_withdrawal(static_cast<int>(piece));
    }
}

void PeerExtension::on_disconnect(lt::error_code const& /*reason*/) {
    show_v2();
    thread_.post([self = shared_from_this()](Instant now) { self->torrent_->remove_peer(now, *self); });
}

bool PeerExtension::on_extended(int length, int id, lt::span<char const> body) {
    if (id != our_extension_id) {
        return false;
    }
    if (body.size() == length && !is_dropped_ && !thread_.has_stopped) {
        ByteView const bytes(reinterpret_cast<std::uint8_t const*>(body.data()), body.size());
        auto const taken = take_frame(running_clock(), bytes);
        if (!taken && taken.error().kind == ErrorKind::incompatible) {
            skip_frame(bytes, taken.error());
        } else if (!taken) {
            drop(taken.error().message);
        }
    }
    return true;
}

void PeerExtension::skip_frame(ByteView bytes, Error const& error) {
    torrent_->tell(Gravity::routine, fmt::format("Skipped a message of {}: {}.", address_, error.message));
    // No session can start without a hello.
    if (is_hello(bytes) && !link_) {
        find_incompatible(Compatibility::too_new);
        refresh_soon();
    }
}

void PeerExtension::find_incompatible(Compatibility compatibility) {
    if (compatibility == Compatibility::compatible || compatibility_ != Compatibility::compatible) {
        return;
    }
    compatibility_ = compatibility;
    torrent_->tell(
        torrent_->wants_trade() ? Gravity::warning : Gravity::routine,
        fmt::format(fmt::runtime(compatibility == Compatibility::too_new
                                     ? "The peer at {} runs a newer version of Quid. Upgrade Quid to trade with it."
                                     : "The peer at {} runs a version of Quid that is too old to trade with this one."),
                    address_));
}

Compatibility PeerExtension::seller_compatibility() const {
    bool const has_what_we_need = peer_ != nullptr && peer_->has.intersects(torrent_->swarm()->needed());
    return has_what_we_need && !peer_->gives_free ? compatibility_ : Compatibility::compatible;
}

Result<> PeerExtension::take_frame(Instant now, ByteView bytes) {
    QUID_TRY(frame, parse_frame(bytes));
    if (auto const* const hello = std::get_if<Hello>(&frame)) {
        theirs_ = *hello;
        // At once, because their first sealed message may be next in the buffer.
        refresh(now);
        return {};
    }
    if (!link_) {
        return compatibility_ == Compatibility::compatible ? fail("it trades without a session") : Result<>();
    }
    if (auto const* const chunk = std::get_if<Chunk>(&frame)) {
        return link_->take(now, *chunk);
    }
    QUID_TRY(message, link_->open(std::get<SealedMessage>(frame)));
    torrent_->swarm()->take(now, *peer_, std::move(message));
    keep_place(now);
    return {};
}

void PeerExtension::refresh_soon() {
    if (!std::exchange(refresh_is_due_, true)) {
        thread_.post(TradingThread::while_alive(this, [this](Instant now) {
            refresh_is_due_ = false;
            refresh(now);
            torrent_->review_hold(now);
        }));
    }
}

void PeerExtension::refresh(Instant now) {
    if (is_dropped_ || !wire_.is_open() || wire_.connection().in_handshake()) {
        return;
    }
    if (!guard_.enforce(torrent_->mode()) || is_redundant(now)) {
        return drop({});
    }
    if (offers_session()) {
        torrent_->prepare_for_members(now);
        if (torrent_->gives_up_on_hashes(now, connected_, is_outgoing_ ? std::optional(endpoint_) : std::nullopt)) {
            return drop({});
        }
    }
    report_to_swarm(now);
    if (wire_.speaks_quid()) {
        say_hello();
        start_session();
        tell_of_our_version();
    }
    keep_place(now);
    if (link_) {
        link_->tick(now);
    }
}

// libtorrent would do this itself, but before a buyer's last payment has left.
bool PeerExtension::is_redundant(Instant now) {
    auto const& connection = wire_.connection();
    return now > connected_ + shortest_connection && torrent_->is_checked() && has_announced_ &&
           connection.upload_only() && connection.has_metadata() && !connection.is_interesting() && !is_busy() &&
           !has_unsent_trade(now) && !is_in_wage_round();
}

// A patron may be a seed itself.
bool PeerExtension::is_in_wage_round() const {
    return peer_ != nullptr &&
           (torrent_->swarm()->pays_wages() || (peer_->session && peer_->session->is_with_a_patron()));
}

void PeerExtension::report_to_swarm(Instant now) {
    auto* const swarm = torrent_->swarm();
    if (swarm == nullptr) {
        return;
    }
    if (peer_ == nullptr) {
        peer_ = &swarm->add_peer();
        pieces_are_stale_ = true;
    }
    // A peer whose hello we may be unable to read guards a paid torrent all the same.
    bool const charges =
        theirs_.charges || (compatibility_ != Compatibility::compatible && torrent_->mode() == TradeMode::paid);
    swarm->set_gives_free(*peer_, !charges && torrent_->free_supply().counts_on(now, last_gift_));
    if (std::exchange(pieces_are_stale_, false)) {
        lt::peer_info info{};
        wire_.connection().get_peer_info(info);
        swarm->set_pieces(*peer_, to_piece_set(info.pieces));
    }
}

bool PeerExtension::offers_session() const {
    return speaks_our_protocol() && thread_.community &&
           (torrent_->wants_trade() || (theirs_.greeting && theirs_.greeting->is_for(*thread_.community)));
}

void PeerExtension::say_hello() {
    Hello hello{torrent_->mode() != TradeMode::ordinary, ours_ ? ours_->greeting : std::nullopt};
    if (!hello.greeting && peer_ != nullptr && torrent_->has_hashes() && offers_session()) {
        secret_ = random_value<AgreementSecret>();
        hello.greeting = Greeting::from(*secret_, *thread_.community);
    }
    if (ours_ != hello) {
        ours_ = hello;
        wire_.send_without_delay();
        wire_.send_frame(hello_frame(hello));
    }
}

void PeerExtension::start_session() {
    if (!secret_ || peer_ == nullptr || !speaks_our_protocol() || !theirs_.greeting ||
        !theirs_.greeting->is_for(*thread_.community)) {
        return;
    }
    auto const channel =
        Channel::establish(*std::exchange(secret_, std::nullopt), theirs_.greeting->key, *thread_.community);
    if (!channel) {
        return drop(channel.error().message);
    }
    link_ = std::make_shared<TradeLink>(thread_, wire_, torrent_->reader(), *channel,
                                        [this](std::string const& reason) { drop(reason); });
    torrent_->swarm()->start_session(*peer_, {channel->session(), channel->is_first(), address_, *link_, features_});
    std::ranges::for_each(torrent_->damage().pieces, [&](PieceIndex piece) { withdraw(piece); });
}

// Quid 0.1.0 knows nothing of versions, but it lists a peer's client and logs a hello that it cannot read.
void PeerExtension::tell_of_our_version() {
    // Its greeting shows that it has the metadata. On other torrents it can still exchange pieces with us for free.
    if (compatibility_ != Compatibility::too_old || !theirs_.greeting || torrent_->mode() != TradeMode::paid ||
        std::exchange(knows_our_version_, true)) {
        return;
    }
    wire_.send_client_name("A newer version of Quid: upgrade to trade with it");
    // It hangs up at that, so it gets it only once, and only after a hello which says that we charge.
    if (torrent_->must_tell(endpoint_.address())) {
        auto unreadable = hello_frame(*ours_);
        constexpr std::size_t format_version = 1;
        ++unreadable.at(format_version);
        wire_.send_frame(unreadable);
    }
}

void PeerExtension::drop(std::string const& reason) {
    if (std::exchange(is_dropped_, true)) {
        return;
    }
    if (!reason.empty()) {
        torrent_->tell(Gravity::notable, fmt::format("Quid dropped the peer at {}: {}.", address_, reason));
    }
    if (link_) {
        link_->drop(reason);
    }
    // Disconnecting calls back into this and other plugins, so it must not happen inside one of their hooks.
    thread_.post(TradingThread::while_alive(this, [this](Instant) {
        if (wire_.is_open()) {
            wire_.connection().disconnect(lt::errors::upload_upload_connection, lt::operation_t::bittorrent);
        }
    }));
}

void PeerExtension::leave_swarm(Instant now) {
    if (ours_ && ours_->greeting) {
        drop({});
    }
    if (peer_ != nullptr) {
        torrent_->swarm()->remove_peer(now, *std::exchange(peer_, nullptr));
    }
    link_.reset();
}

bool PeerExtension::is_foreign_seller() const {
    return theirs_.charges &&
           (!thread_.community || (theirs_.greeting && !theirs_.greeting->is_for(*thread_.community)));
}

PeerTradeStatus PeerExtension::status(Instant now) const {
    auto status = peer_->session->status(now);
    status.endpoint = (std::ostringstream() << endpoint_).str();
    status.download_rate = link_->download().rate(now);
    status.upload_rate = link_->upload().rate(now);
    return status;
}

} // namespace quid::p2p
