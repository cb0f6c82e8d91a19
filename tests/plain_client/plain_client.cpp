#include "quid/tests/plain_client/plain_client.hpp"

#include <libtorrent/magnet_uri.hpp>
#include <libtorrent/session.hpp>
#include <libtorrent/session_params.hpp>
#include <libtorrent/torrent_info.hpp>
#include <libtorrent/torrent_status.hpp>

#include <thread>

namespace quid::test {
namespace {

lt::settings_pack loopback_settings() {
    using Pack = lt::settings_pack;
    Pack settings;
    settings.set_str(Pack::listen_interfaces, "127.0.0.1:0");
    settings.set_str(Pack::dht_bootstrap_nodes, "");
    for (auto const feature : {Pack::enable_dht, Pack::enable_lsd, Pack::enable_upnp, Pack::enable_natpmp,
                               Pack::enable_outgoing_utp, Pack::enable_incoming_utp}) {
        settings.set_bool(feature, false);
    }
    settings.set_bool(Pack::allow_multiple_connections_per_ip, true);
    return settings;
}

} // namespace

struct PlainClient::Parts {
    lt::session session{loopback_settings()};
    lt::torrent_handle torrent;
};

PlainClient::PlainClient(std::filesystem::path const& torrent, std::filesystem::path const& folder, int upload_limit)
    : parts_(std::make_unique<Parts>()) {
    lt::add_torrent_params params;
    params.ti = std::make_shared<lt::torrent_info>(torrent.string());
    params.save_path = folder.string();
    params.flags &= ~(lt::torrent_flags::paused | lt::torrent_flags::auto_managed);
    params.upload_limit = upload_limit;
    parts_->torrent = parts_->session.add_torrent(std::move(params));
    while (parts_->torrent.status({}).state != lt::torrent_status::downloading && !is_complete()) {
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
}

PlainClient::PlainClient(Link const& link, std::filesystem::path const& folder) : parts_(std::make_unique<Parts>()) {
    auto params = lt::parse_magnet_uri(link.text);
    params.save_path = folder.string();
    params.flags &= ~(lt::torrent_flags::paused | lt::torrent_flags::auto_managed);
    parts_->torrent = parts_->session.add_torrent(std::move(params));
}

PlainClient::~PlainClient() = default;

void PlainClient::connect(std::uint16_t loopback_port) {
    parts_->torrent.connect_peer({lt::address_v4::loopback(), loopback_port});
}

std::uint16_t PlainClient::port() const {
    return parts_->session.listen_port();
}

int PlainClient::pieces() const {
    return parts_->torrent.status({}).num_pieces;
}

bool PlainClient::is_complete() const {
    return parts_->torrent.status({}).is_seeding;
}

std::int64_t PlainClient::payload_received() const {
    return parts_->torrent.status({}).total_payload_download;
}

bool PlainClient::sees_a_seed() const {
    return parts_->torrent.status({}).num_seeds > 0;
}

} // namespace quid::test
