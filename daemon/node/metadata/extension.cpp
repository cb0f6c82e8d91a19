#include "quid/daemon/node/metadata/extension.hpp"

#include "quid/base/codec.hpp"
#include "quid/daemon/node/metadata/fetch.hpp"
#include "quid/daemon/node/source.hpp"

#include <libtorrent/bdecode.hpp>
#include <libtorrent/entry.hpp>
#include <libtorrent/extensions.hpp>
#include <libtorrent/extensions/ut_metadata.hpp>
#include <libtorrent/hasher.hpp>
#include <libtorrent/peer_connection_handle.hpp>
#include <libtorrent/torrent_handle.hpp>

namespace quid::node {
namespace {

/// The number that libtorrent's extension has, since that takes over our connections.
constexpr int metadata_extension_id = 2;
constexpr int longest_metadata_message = MetadataFetch::part_size + 1024;
/// A peer that asks and never reads gets no further refusals.
constexpr int most_unsent_refusal_bytes = 64 << 10;

enum class MetadataMessage : std::int64_t { request, part, refusal };

/// In the place of a v1 hash, a link may have the start of the v2 hash.
bool has_hashes(lt::info_hash_t const& hashes, std::string_view metadata) {
    auto const v2 = lt::hasher256(metadata).final();
    return (!hashes.has_v2() || hashes.v2 == v2) &&
           (!hashes.has_v1() || hashes.v1 == lt::sha1_hash(v2.data()) || hashes.v1 == lt::hasher(metadata).final());
}

/// A torrent that was added without its metadata.
class LinkedTorrent final : public lt::torrent_plugin, public std::enable_shared_from_this<LinkedTorrent> {
public:
    LinkedTorrent(lt::torrent_handle const& handle, OnMetadata on_metadata)
        : handle_(handle), on_metadata_(std::move(on_metadata)),
          fetch_(
              std::make_unique<MetadataFetch>(max_metainfo_size, std::bind_front(has_hashes, handle.info_hashes()))) {}

    std::shared_ptr<lt::peer_plugin> new_connection(lt::peer_connection_handle const& connection) override;

    void tick() override {
        if (fetch_) {
            fetch_->tick(MetadataFetch::Clock::now());
        }
    }

    /// Null once the metadata has come.
    [[nodiscard]] MetadataFetch* fetch() { return fetch_.get(); }

    void deliver(std::string metadata) {
        fetch_.reset();
        on_metadata_(handle_, std::move(metadata));
    }

    /// Null until libtorrent has the metadata, and for a private torrent.
    [[nodiscard]] lt::torrent_plugin* server() {
        if (!is_read_ && !fetch_ && handle_.is_valid() && handle_.torrent_file()) {
            is_read_ = true;
            server_ = lt::create_ut_metadata_plugin(handle_, {});
        }
        return server_.get();
    }

private:
    lt::torrent_handle handle_;
    OnMetadata on_metadata_;
    std::unique_ptr<MetadataFetch> fetch_;
    bool is_read_ = false;
    std::shared_ptr<lt::torrent_plugin> server_;
    std::uint64_t connections_ = 0;
};

/// Fetches from one peer, and hands the connection over to libtorrent's extension once there is something to serve.
class MetadataPeer final : public lt::peer_plugin {
public:
    MetadataPeer(std::shared_ptr<LinkedTorrent> torrent, lt::peer_connection_handle connection,
                 MetadataFetch::Peer peer)
        : torrent_(std::move(torrent)), connection_(std::move(connection)), peer_(peer) {}

    void add_handshake(lt::entry& handshake) override {
        handshake["m"]["ut_metadata"] = metadata_extension_id;
        if (auto* const serving = server()) {
            serving->add_handshake(handshake);
        }
    }

    // A later handshake names only what has changed.
    bool on_extension_handshake(lt::bdecode_node const& handshake) override {
        if (auto const names = handshake.dict_find_dict("m")) {
            their_id_ = static_cast<std::uint8_t>(names.dict_find_int_value("ut_metadata", their_id_));
        }
        their_size_ = handshake.dict_find_int_value("metadata_size", their_size_);
        if (server_) {
            introduce_to_server();
        } else if (auto* const fetch = torrent_->fetch(); fetch != nullptr && their_id_ != 0 && is_open()) {
            fetch->meet(MetadataFetch::Clock::now(), peer_, their_size_);
            ask();
        }
        return true;
    }

    bool on_extended(int length, int id, lt::span<char const> body) override {
        if (id != metadata_extension_id) {
            return false;
        }
        if (auto* const serving = server()) {
            return serving->on_extended(length, id, body);
        }
        if (length > longest_metadata_message || (body.size() == length && is_open() && !take_message(body))) {
            connection_.disconnect(lt::errors::invalid_metadata_message, lt::operation_t::bittorrent,
                                   lt::peer_connection_interface::peer_error);
        }
        return true;
    }

    void tick() override {
        if (auto* const serving = server()) {
            serving->tick();
        }
        ask();
    }

    void on_disconnect(lt::error_code const& /*reason*/) override {
        if (auto* const fetch = torrent_->fetch()) {
            fetch->forget(MetadataFetch::Clock::now(), peer_);
        }
    }

private:
    [[nodiscard]] bool is_open() const { return !connection_.is_disconnecting(); }

    /// Returns false if it is malformed. BEP 9 has us skip the kinds that we do not know.
    bool take_message(lt::span<char const> body) {
        lt::error_code error;
        auto const head = lt::bdecode(body, error);
        if (error || head.type() != lt::bdecode_node::dict_t || !head.dict_find_int("msg_type")) {
            return false;
        }
        auto const kind = MetadataMessage{head.dict_find_int_value("msg_type")};
        auto const part = head.dict_find_int_value("piece", -1);
        auto* const fetch = torrent_->fetch();
        auto const now = MetadataFetch::Clock::now();
        if (kind == MetadataMessage::request) {
            refuse(part);
        } else if (kind == MetadataMessage::refusal && fetch != nullptr) {
            fetch->take_refusal(now, peer_);
        } else if (kind == MetadataMessage::part && fetch != nullptr) {
            auto const bytes = body.subspan(head.data_section().size());
            if (auto whole = fetch->take_part(now, peer_, part, head.dict_find_int_value("total_size"),
                                              {bytes.begin(), bytes.end()})) {
                torrent_->deliver(std::move(*whole));
            }
            ask();
        }
        return true;
    }

    void ask() {
        if (auto* const fetch = torrent_->fetch()) {
            for (auto const part : fetch->next_requests(MetadataFetch::Clock::now(), peer_)) {
                send(MetadataMessage::request, part);
            }
        }
    }

    void refuse(std::int64_t part) {
        if (connection_.native_handle()->send_buffer_size() < most_unsent_refusal_bytes) {
            send(MetadataMessage::refusal, part);
        }
    }

    void send(MetadataMessage kind, std::int64_t part) {
        constexpr std::uint8_t extended_message = 20;
        if (their_id_ == 0 || !is_open()) {
            return;
        }
        auto const text = fmt::format("d8:msg_typei{}e5:piecei{}ee", static_cast<int>(kind), part);
        Writer out;
        out.write(static_cast<std::uint32_t>(2 + text.size()), extended_message, their_id_);
        out.append(as_bytes(text));
        auto const message = std::move(out).take();
        connection_.send_buffer(reinterpret_cast<char const*>(message.data()), static_cast<int>(message.size()));
    }

    lt::peer_plugin* server() {
        if (auto* const torrent = server_ ? nullptr : torrent_->server()) {
            server_ = torrent->new_connection(connection_);
            introduce_to_server();
        }
        return server_.get();
    }

    void introduce_to_server() {
        if (their_id_ != 0) {
            auto const handshake = fmt::format("d1:md11:ut_metadatai{}ee13:metadata_sizei{}ee", their_id_, their_size_);
            server_->on_extension_handshake(lt::bdecode(handshake));
        }
    }

    std::shared_ptr<LinkedTorrent> torrent_;
    lt::peer_connection_handle connection_;
    MetadataFetch::Peer peer_;
    std::uint8_t their_id_ = 0;
    std::int64_t their_size_ = 0;
    std::shared_ptr<lt::peer_plugin> server_;
};

std::shared_ptr<lt::peer_plugin> LinkedTorrent::new_connection(lt::peer_connection_handle const& connection) {
    if (auto* const serving = server()) {
        return serving->new_connection(connection);
    }
    if (is_read_ || connection.type() != lt::connection_type::bittorrent) {
        return nullptr;
    }
    return std::make_shared<MetadataPeer>(shared_from_this(), connection, MetadataFetch::Peer{++connections_});
}

} // namespace

std::shared_ptr<lt::torrent_plugin> metadata_extension(lt::torrent_handle const& torrent, OnMetadata on_metadata) {
    if (torrent.torrent_file()) {
        return lt::create_ut_metadata_plugin(torrent, {});
    }
    return std::make_shared<LinkedTorrent>(torrent, std::move(on_metadata));
}

} // namespace quid::node
