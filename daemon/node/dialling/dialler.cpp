// libtorrent dials by uTP if an entry has `supports_utp` or `confirmed_supports_utp`. A failure clears the first, and
// is not counted against the peer. So no flag means TCP, the second alone one try by uTP, and both two tries.
// It encrypts if the entry has `pe_support`, and turns that over after each handshake that fails.
#include "quid/daemon/node/dialling/dialler.hpp"

#include "quid/daemon/node/dialling/peer_entries.hpp"
#include "quid/daemon/node/libtorrent_clock.hpp"

#include <libtorrent/bdecode.hpp>
#include <libtorrent/extensions.hpp>
#include <libtorrent/peer_connection.hpp>
#include <libtorrent/peer_connection_handle.hpp>
#include <libtorrent/session.hpp>
#include <libtorrent/torrent_status.hpp>

namespace quid::node {

struct Dialler::Shared {
    lt::io_context& context;
    std::atomic<bool> allows_utp = false;
    std::atomic<bool> encrypts_first = false;
    std::atomic<bool> port_is_closed = false;
};

namespace {

/// Two dials that are further apart have not crossed.
constexpr auto longest_crossing = std::chrono::seconds(10);
/// libtorrent dials no peer that has failed more often.
constexpr unsigned most_failures = 2;
constexpr auto port_key = "p";

bool runs_on_utp(lt::peer_connection const& connection) {
    return boost::get<lt::aux::utp_stream>(&connection.get_socket()) != nullptr;
}

lt::peer_connection* connection_of(lt::torrent_peer const* entry) {
    return entry != nullptr ? static_cast<lt::peer_connection*>(entry->connection) : nullptr;
}

void set_utp_tries(lt::torrent_peer& entry, int tries) {
    entry.confirmed_supports_utp = tries >= 1;
    entry.supports_utp = tries >= 2;
}

void close_as_duplicate(lt::peer_connection_interface& connection) {
    connection.disconnect(lt::errors::duplicate_peer_id, lt::operation_t::bittorrent);
}

/// Both ends come to the same answer. By libtorrent's own rules, each may close the connection that the other keeps.
bool takes_the_place_of(lt::peer_connection const& incoming, lt::peer_connection const& rival) {
    if (rival.is_connecting()) {
        return true;
    }
    if (rival.is_outgoing() && libtorrent_now() - rival.connected_time() < longest_crossing) {
        return rival.our_pid() < incoming.pid();
    }
    // A peer that was killed has not closed its connections by uTP.
    return runs_on_utp(incoming) && runs_on_utp(rival);
}

bool lies_beyond_nat(lt::address const& address) {
    if (!address.is_v4() || address.is_loopback()) {
        return false;
    }
    auto const bytes = address.to_v4().to_bytes();
    return bytes[0] != 10 && (bytes[0] != 172 || bytes[1] / 16 != 1) && (bytes[0] != 192 || bytes[1] != 168);
}

class Dial final : public lt::peer_plugin {
public:
    Dial(std::shared_ptr<Dialler::Shared> shared, lt::torrent_handle torrent, lt::peer_connection& connection)
        : shared_(std::move(shared)), torrent_(std::move(torrent)), connection_(connection) {
        if (auto const* const entry = connection.peer_info_struct(); entry != nullptr && connection.is_outgoing()) {
            has_second_try_ = entry->supports_utp && entry->confirmed_supports_utp;
            failures_ = std::min<unsigned>(entry->failcount, most_failures);
            dialled_ = entry->last_connected;
        } else if (auto* const known = peer_entry(torrent_, connection.remote()); connection_of(known) != nullptr) {
            // libtorrent is about to choose between the two, before the peer's id has come.
            rival_ = connection_of(known)->self();
            rival_was_connectable_ = known->connectable;
            set_aside(torrent_, *known);
        }
    }

    void on_connected() override { has_connected_ = true; }

    bool on_handshake(lt::span<char const> /*reserved*/) override {
        has_shaken_hands_ = true;
        if (auto* const entry = connection_.peer_info_struct()) {
            set_utp_tries(*entry, connection_.is_outgoing() && runs_on_utp(connection_) ? 1 : 0);
        }
        if (auto const rival = rival_.lock(); rival && !rival->is_disconnecting()) {
            close_as_duplicate(takes_the_place_of(connection_, *rival) ? *rival : connection_);
        }
        return true;
    }

    /// A peer knows us by address and port. It would mistake us for a neighbour behind the same NAT who has our port.
    void add_handshake(lt::entry& handshake) override {
        if (runs_on_utp(connection_) || (shared_->port_is_closed && lies_beyond_nat(connection_.remote().address()))) {
            handshake.dict().erase(port_key);
        }
    }

    bool on_extension_handshake(lt::bdecode_node const& handshake) override {
        auto* const entry = connection_.peer_info_struct();
        if (entry == nullptr || connection_.is_outgoing()) {
            return true;
        }
        auto const port = static_cast<std::uint16_t>(handshake.dict_find_int_value(port_key));
        if (port == 0 && runs_on_utp(connection_)) {
            // It can be dialled where its packets come from.
            entry->connectable = true;
            set_utp_tries(*entry, 1);
        } else if (auto* const rival = connection_of(peer_entry(torrent_, {connection_.remote().address(), port}));
                   port != 0 && rival != nullptr && rival != &connection_ && takes_the_place_of(connection_, *rival)) {
            close_as_duplicate(*rival);
        }
        return true;
    }

    void on_disconnect(lt::error_code const& reason) override {
        if (!rival_.expired()) {
            restore_rival();
        }
        auto* const entry = connection_.peer_info_struct();
        if (entry != nullptr && has_shaken_hands_ && shared_->encrypts_first) {
            entry->pe_support = true; // it may have had another reason to hang up at that
        }
        if (entry == nullptr || !connection_.is_outgoing() || has_shaken_hands_) {
            return;
        }
        bool const has_failed = reason.category() != lt::libtorrent_category() || reason == lt::errors::timed_out;
        // A peer that hangs up at one kind of handshake may want the other, which libtorrent tries next.
        bool const tcp_is_spent = !has_connected_ || entry->pe_support == shared_->encrypts_first;
        bool const utp_is_next =
            has_failed && shared_->allows_utp && (runs_on_utp(connection_) ? has_second_try_ : tcp_is_spent);
        set_utp_tries(*entry, utp_is_next ? 1 : 0);
        if (utp_is_next) {
            entry->failcount = 0; // or this failure could be its last
            reschedule(0, failures_);
        } else if (has_failed && runs_on_utp(connection_)) {
            reschedule(dialled_, std::nullopt); // the wait for uTP does not put off the next try by TCP
        }
    }

private:
    /// Later, since this connection's entry has the rival's port until libtorrent has erased it.
    void restore_rival() const {
        post(shared_->context, [torrent = torrent_, weak_rival = rival_, port = connection_.remote().port(),
                                was_connectable = rival_was_connectable_] {
            auto const rival = weak_rival.lock();
            auto* const entry = rival ? rival->peer_info_struct() : nullptr;
            // One that is connectable has named another port since.
            if (entry != nullptr && !entry->connectable && move_entry(torrent, *entry, port)) {
                entry->connectable = was_connectable;
            }
        });
    }

    /// libtorrent writes these fields after the plugins have been told.
    void reschedule(std::uint16_t last_dialled, std::optional<unsigned> failures) const {
        post(shared_->context, [torrent = torrent_, peer = connection_.remote(), last_dialled, failures] {
            if (auto* const entry = peer_entry(torrent, peer); entry != nullptr && entry->connection == nullptr) {
                entry->last_connected = last_dialled;
                if (failures && entry->failcount <= most_failures) {
                    entry->failcount = *failures & 0x1fU;
                }
            }
        });
    }

    std::shared_ptr<Dialler::Shared> shared_;
    lt::torrent_handle torrent_;
    /// It owns this.
    lt::peer_connection& connection_;
    /// The connection that was listed at this one's endpoint: it runs on uTP, or has named that port as its own.
    std::weak_ptr<lt::peer_connection> rival_;
    bool rival_was_connectable_ = false;
    bool has_second_try_ = false;
    bool has_connected_ = false;
    bool has_shaken_hands_ = false;
    unsigned failures_ = 0;
    std::uint16_t dialled_ = 0;
};

class TcpFirst final : public lt::torrent_plugin {
public:
    TcpFirst(std::shared_ptr<Dialler::Shared> shared, lt::torrent_handle torrent)
        : shared_(std::move(shared)), torrent_(std::move(torrent)) {
        for (auto* const entry : peer_entries(torrent_)) {
            entry->supports_utp = false;
        }
    }

    void on_add_peer(lt::tcp::endpoint const& peer, lt::peer_source_flags_t /*source*/,
                     lt::add_peer_flags_t flags) override {
        auto* const entry = peer_entry(torrent_, peer);
        if (entry != nullptr && !entry->confirmed_supports_utp) {
            entry->supports_utp = false;
        }
        if (entry != nullptr && encrypts_first_ && (flags & first_time)) {
            entry->pe_support = true;
        }
    }

    std::shared_ptr<lt::peer_plugin> new_connection(lt::peer_connection_handle const& connection) override {
        follow_encryption();
        return connection.type() == lt::connection_type::bittorrent
                   ? std::make_shared<Dial>(shared_, torrent_, *connection.native_handle())
                   : nullptr;
    }

private:
    /// In time for a new connection, which reads its entry only once the peer has answered.
    void follow_encryption() {
        bool const before = std::exchange(encrypts_first_, shared_->encrypts_first.load());
        if (encrypts_first_ && !before) {
            for (auto* const entry : peer_entries(torrent_)) {
                entry->pe_support = true;
            }
        }
    }

    std::shared_ptr<Dialler::Shared> shared_;
    lt::torrent_handle torrent_;
    bool encrypts_first_ = false;
};

void dial_at_once(lt::torrent_handle const& torrent, lt::tcp::endpoint const& peer, bool by_utp) {
    auto* const known = peer_entry(torrent, peer);
    if (auto* const connection = connection_of(known)) {
        // TCP repeats its first packet, and uTP does not.
        if (!connection->is_connecting() || (!by_utp && !runs_on_utp(*connection))) {
            return;
        }
        close_as_duplicate(*connection);
    } else if (known != nullptr && known->seed && torrent.status({}).is_finished) {
        // It has lost its data since, and a seed dials no seed. libtorrent counts it when it makes it connectable.
        known->seed = false;
        known->connectable = false;
    }
    // A tracker's word takes back one failure.
    torrent.connect_peer(peer, lt::peer_info::tracker, {});
    if (auto* const entry = peer_entry(torrent, peer)) {
        set_utp_tries(*entry, by_utp ? 2 : 0);
        entry->last_connected = 0;
    }
}

} // namespace

Dialler::Dialler(lt::session& session) : shared_(std::make_shared<Shared>(session.get_context())) {
    session.add_extension([shared = shared_](lt::torrent_handle const& torrent, lt::client_data_t) {
        return std::make_shared<TcpFirst>(shared, torrent);
    });
}

void Dialler::allow_utp(bool is_allowed) {
    shared_->allows_utp = is_allowed;
}

void Dialler::encrypt_first(bool is_first) {
    shared_->encrypts_first = is_first;
}

void Dialler::set_port_closed(bool is_closed) {
    shared_->port_is_closed = is_closed;
}

void Dialler::dial(lt::torrent_handle const& torrent, lt::tcp::endpoint const& peer, tracker::Way way) const {
    bool const by_utp = way == tracker::Way::utp;
    if (by_utp && !shared_->allows_utp) {
        return;
    }
    post(shared_->context, [torrent, peer, by_utp] {
        if (torrent.is_valid()) {
            dial_at_once(torrent, peer, by_utp);
        }
    });
}

} // namespace quid::node
