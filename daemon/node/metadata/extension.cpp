#include "quid/daemon/node/metadata/extension.hpp"

#include "quid/base/codec.hpp"
#include "quid/daemon/node/metadata/sealed_peer.hpp"

#include <libtorrent/add_torrent_params.hpp>
#include <libtorrent/bdecode.hpp>
#include <libtorrent/entry.hpp>
#include <libtorrent/extensions.hpp>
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

/// Fetches from one peer, and hands the connection over to libtorrent's extension once there is something to serve.
class MetadataPeer final : public lt::peer_plugin {
public:
    MetadataPeer(std::shared_ptr<HeldMetadata> torrent, lt::peer_connection_handle connection)
        : torrent_(std::move(torrent)), connection_(std::move(connection)), peer_(torrent_->new_supplier()) {}

    void add_handshake(lt::entry& handshake) override {
        if (auto* const serving = server()) {
            serving->add_handshake(handshake);
        } else if (torrent_->bytes().empty()) {
            handshake["m"]["ut_metadata"] = metadata_extension_id;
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
            torrent_->take_part(peer_, part, head.dict_find_int_value("total_size"), {bytes.begin(), bytes.end()});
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

    /// Asked anew each time, since a torrent can become a community torrent while it runs.
    lt::peer_plugin* server() {
        if (auto* const torrent = torrent_->public_server(); torrent == nullptr) {
            server_.reset();
        } else if (!server_) {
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

    std::shared_ptr<HeldMetadata> torrent_;
    lt::peer_connection_handle connection_;
    MetadataFetch::Peer peer_;
    std::uint8_t their_id_ = 0;
    std::int64_t their_size_ = 0;
    std::shared_ptr<lt::peer_plugin> server_;
};

/// libtorrent takes one plugin for a connection from each plugin of its torrent, so there are two of these.
template <class Peer>
class MetadataPlugin final : public lt::torrent_plugin {
public:
    explicit MetadataPlugin(std::shared_ptr<HeldMetadata> metadata) : metadata_(std::move(metadata)) {}

    std::shared_ptr<lt::peer_plugin> new_connection(lt::peer_connection_handle const& connection) override {
        return connection.type() == lt::connection_type::bittorrent ? std::make_shared<Peer>(metadata_, connection)
                                                                    : nullptr;
    }
    void tick() override { metadata_->tick(); }

private:
    std::shared_ptr<HeldMetadata> metadata_;
};

} // namespace

void add_metadata_extensions(lt::add_torrent_params& params, std::shared_ptr<p2p::Doorkeeper const> doorkeeper,
                             OnMetadata on_metadata) {
    auto const shared = std::make_shared<std::shared_ptr<HeldMetadata>>();
    params.extensions.emplace_back([shared, doorkeeper = std::move(doorkeeper), on_metadata = std::move(on_metadata)](
                                       lt::torrent_handle const& handle, lt::client_data_t) {
        *shared = std::make_shared<HeldMetadata>(handle, doorkeeper, on_metadata);
        return std::make_shared<MetadataPlugin<MetadataPeer>>(*shared);
    });
    params.extensions.emplace_back([shared](lt::torrent_handle const&, lt::client_data_t) {
        return std::make_shared<MetadataPlugin<SealedMetadataPeer>>(std::move(*shared));
    });
}

} // namespace quid::node
