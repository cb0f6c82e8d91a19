#include "quid/daemon/node/torrent_engine.hpp"

#include "quid/base/files.hpp"
#include "quid/base/text.hpp"
#include "quid/daemon/node/dialling/dialler.hpp"
#include "quid/daemon/node/files/libtorrent_disk.hpp"
#include "quid/daemon/node/port_rest.hpp"
#include "quid/daemon/node/session_route.hpp"
#include "quid/daemon/node/source.hpp"
#include "quid/p2p/plugin/trading.hpp"

#include <libtorrent/alert_types.hpp>
#include <libtorrent/extensions/smart_ban.hpp>
#include <libtorrent/extensions/ut_pex.hpp>
#include <libtorrent/fingerprint.hpp>
#include <libtorrent/ip_filter.hpp>
#include <libtorrent/session.hpp>
#include <libtorrent/session_params.hpp>
#include <spdlog/spdlog.h>
#include <sys/un.h>

#include <condition_variable>
#include <thread>

namespace quid::node {
namespace {

using Pack = lt::settings_pack;

/// An answer takes milliseconds. This only keeps a lost alert from freezing the daemon for good.
constexpr auto longest_wait_for_alert = std::chrono::seconds(30);

/// The port that was bound, or zero.
std::uint16_t try_binding(int type, std::uint16_t port, bool isolated) {
    Descriptor const probe(socket(AF_INET, type | SOCK_CLOEXEC, 0));
    int const past_connections_do_not_count = type == SOCK_STREAM ? 1 : 0;
    setsockopt(probe.get(), SOL_SOCKET, SO_REUSEADDR, &past_connections_do_not_count, sizeof(int));
    sockaddr_in address{AF_INET, htons(port), {htonl(isolated ? INADDR_LOOPBACK : INADDR_ANY)}};
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    socklen_t size = sizeof address;
    bool const bound = bind(probe.get(), generic, size) == 0 && getsockname(probe.get(), generic, &size) == 0;
    return bound ? ntohs(address.sin_port) : 0;
}

/// An abstract socket, which belongs to the network namespace as ports do, and ends with its process.
Descriptor claim_port(std::uint16_t port) {
    Descriptor claim(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    sockaddr_un address{AF_UNIX, {}};
    fmt::format_to(&address.sun_path[1], "quid-peer-port-{}", port);
    bool const bound = claim && bind(claim.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) == 0;
    return bound ? std::move(claim) : Descriptor();
}

void set_route(Pack& pack, Settings const& settings, Network const& network) {
    auto const& [isolated, interface, proxy] = network.route;
    auto const device = isolated ? "127.0.0.1" : interface;
    pack.set_str(Pack::listen_interfaces, device.empty() ? fmt::format("0.0.0.0:{0},[::]:{0}", network.port)
                                                         : fmt::format("{}:{}", device, network.port));
    pack.set_str(Pack::outgoing_interfaces, interface);

    bool const dht = settings.dht && !isolated;
    pack.set_bool(Pack::enable_dht, dht);
    // libtorrent looks these names up itself, which would bypass a proxy.
    pack.set_str(Pack::dht_bootstrap_nodes,
                 dht && !proxy ? "dht.libtorrent.org:25401,dht.transmissionbt.com:6881,router.bittorrent.com:6881"
                               : "");
    bool const local_network = !isolated && !proxy;
    pack.set_bool(Pack::enable_lsd, local_network && settings.local_discovery);
    pack.set_bool(Pack::enable_upnp, local_network && settings.port_forwarding);
    pack.set_bool(Pack::enable_natpmp, local_network && settings.port_forwarding);

    auto const via = proxy.value_or(http::Proxy());
    auto const socks = via.user.empty() ? Pack::socks5 : Pack::socks5_pw;
    pack.set_int(Pack::proxy_type, proxy ? socks : Pack::none);
    pack.set_str(Pack::proxy_hostname, via.endpoint.host);
    pack.set_int(Pack::proxy_port, via.endpoint.port);
    pack.set_str(Pack::proxy_username, via.user);
    pack.set_str(Pack::proxy_password, via.password);
}

void set_limits(Pack& pack, Settings const& settings, bool alt_speed) {
    // To libtorrent, zero means no limit.
    auto const limit = [&](bool enabled, std::int64_t usual, std::int64_t alternative) {
        auto const chosen = std::max<std::int64_t>((alt_speed ? alternative : usual) * bytes_per_kb, 1);
        return alt_speed || enabled ? static_cast<int>(chosen) : 0;
    };
    pack.set_int(Pack::download_rate_limit,
                 limit(settings.speed_limit_down_enabled, settings.speed_limit_down, settings.alt_speed_down));
    pack.set_int(Pack::upload_rate_limit,
                 limit(settings.speed_limit_up_enabled, settings.speed_limit_up, settings.alt_speed_up));
    pack.set_int(Pack::connections_limit, static_cast<int>(settings.peer_limit));
}

bool wants_encryption(Settings const& settings) {
    return settings.encryption != api::Encryption::tolerated;
}

/// `network` comes from the `SessionRoute`.
Pack pack_of(Settings const& settings, Network const& network) {
    Pack pack;
    pack.set_str(Pack::user_agent, "Quid/" QUID_VERSION);
    pack.set_str(Pack::peer_fingerprint, lt::generate_fingerprint("Qd", QUID_VERSION_NUMBERS));
    pack.set_int(Pack::alert_mask, lt::alert_category::error | lt::alert_category::status |
                                       lt::alert_category::storage | lt::alert_category::tracker |
                                       lt::alert_category::port_mapping | lt::alert_category::peer);
    // A dropped alert would stall a lot, and thousands of torrents start at once.
    pack.set_int(Pack::alert_queue_size, 1'000'000);
    pack.set_int(Pack::max_retry_port_bind, 0);
    pack.set_bool(Pack::listen_system_port_fallback, false);
    pack.set_int(Pack::stop_tracker_timeout, 2);
    // From 2.0.11 it remembers failed lookups as long as good ones, by default for 20 minutes after the network is
    // back.
    pack.set_int(Pack::resolver_cache_timeout, 10);
    pack.set_bool(Pack::announce_to_all_tiers, true);
    // Members may share a router or a machine.
    pack.set_bool(Pack::allow_multiple_connections_per_ip, true);
    pack.set_int(Pack::min_reconnect_time, network.route.loopback_only ? 1 : 15);
    pack.set_int(Pack::unchoke_slots_limit, 32);
    pack.set_int(Pack::metadata_token_limit, max_metainfo_tokens);

    pack.set_bool(Pack::enable_incoming_utp, settings.utp);
    pack.set_bool(Pack::enable_outgoing_utp, dials_by_utp(settings, network));
    pack.set_int(Pack::utp_connect_timeout, network.route.loopback_only ? 1000 : 3000);
    bool const encrypt_all = settings.encryption == api::Encryption::required;
    pack.set_int(Pack::in_enc_policy, encrypt_all ? Pack::pe_forced : Pack::pe_enabled);
    pack.set_int(Pack::out_enc_policy, encrypt_all ? Pack::pe_forced : Pack::pe_enabled);
    // Given the choice, most peers would encrypt only the handshake.
    pack.set_int(Pack::allowed_enc_level, wants_encryption(settings) ? Pack::pe_rc4 : Pack::pe_both);

    set_route(pack, settings, network);
    set_limits(pack, settings, network.alt_speed);
    p2p::Trading::adjust_settings(pack);
    return pack;
}

lt::ip_filter for_every_address(std::uint32_t flags) {
    lt::ip_filter filter;
    filter.add_rule(lt::address_v4::any(), lt::address_v4::broadcast(), flags);
    filter.add_rule(lt::address_v6::any(), lt::make_address("ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff"), flags);
    return filter;
}

lt::session_params starting_params(std::filesystem::path const& dht_file, Settings const& settings,
                                   Network const& network, LibtorrentDisk& disk) {
    lt::session_params params(pack_of(settings, network), {});
    params.disk_io_constructor = [&disk](lt::io_context& context, auto const&, auto&) {
        return disk.construct(context);
    };
    if (network.route.loopback_only) {
        params.ip_filter = for_every_address(lt::ip_filter::blocked);
        params.ip_filter.add_rule(lt::make_address("127.0.0.0"), lt::make_address("127.255.255.255"), 0);
        params.ip_filter.add_rule(lt::address_v6::loopback(), lt::address_v6::loopback(), 0);
    } else if (auto const saved = read_file(dht_file, 1 << 20)) {
        lt::error_code damaged;
        if (auto const state = lt::bdecode(as_text(*saved), damaged); !damaged) {
            params.dht_state = lt::read_session_params(state, lt::session::save_dht_state).dht_state;
        }
    }
    return params;
}

/// The error, if the alert says that the peer port has stopped taking connections or lacks a descriptor to open.
lt::error_code trouble_accepting(lt::alert const& alert) {
    auto const* const failed = lt::alert_cast<lt::listen_failed_alert>(&alert);
    bool const may_pass = failed != nullptr && (failed->op == lt::operation_t::sock_accept ||
                                                failed->error == boost::system::errc::too_many_files_open ||
                                                failed->error == boost::system::errc::too_many_files_open_in_system);
    return may_pass ? failed->error : lt::error_code();
}

template <class... Alert>
bool is_about(lt::alert const& alert, lt::torrent_handle const& torrent) {
    return ((alert.type() == Alert::alert_type) || ...) &&
           static_cast<lt::torrent_alert const&>(alert).handle == torrent;
}

} // namespace

Result<PeerPort> find_peer_port(std::optional<std::int64_t> chosen, bool isolated) {
    constexpr int usual = 51413;
    for (int attempt = 0; attempt < 200; ++attempt) {
        auto const port = chosen == 0 ? try_binding(SOCK_STREAM, 0, isolated)
                                      : static_cast<std::uint16_t>(chosen.value_or(usual + attempt));
        // The claim comes first, since a probe could be in the way of the daemon that has it.
        auto claim = port != 0 ? claim_port(port) : Descriptor();
        if (claim && try_binding(SOCK_STREAM, port, isolated) != 0 && try_binding(SOCK_DGRAM, port, isolated) != 0) {
            return PeerPort{port, std::move(claim)};
        }
    }
    if (errno != EADDRINUSE) {
        return fail("cannot listen on port {}: {}", chosen.value_or(usual), std::generic_category().message(errno));
    }
    return fail("port {} is in use: stop the program that has it, or choose another peer port", chosen.value_or(usual));
}

bool route_allows(http::Route const& route, std::string const& url) {
    bool const is_udp = lower_case(url).starts_with("udp://");
    if (route.loopback_only) {
        auto const parsed = http::Url::parse(is_udp ? "http" + url.substr(3) : url);
        return parsed && http::is_loopback(parsed->endpoint.host);
    }
    return !(is_udp && route.proxy && route.proxy->kind == http::Proxy::Kind::http);
}

struct TorrentEngine::State {
    /// Returns true for the alert that it waits for.
    using Awaited = std::function<bool(lt::alert&)>;

    void pump(std::stop_token const& stop) {
        std::vector<lt::alert*> alerts;
        // Any alert ends the wait.
        std::stop_callback const on_stop(stop, [this] { session.post_session_stats(); });
        while (!stop.stop_requested()) {
            session.wait_for_alert(std::chrono::seconds(5));
            session.pop_alerts(&alerts);
            for (auto* const alert : alerts) {
                if (auto const trouble = trouble_accepting(*alert)) {
                    rest_port(trouble);
                    continue;
                }
                listener(*alert);
                std::scoped_lock const lock(mutex);
                if (awaited && awaited(*alert)) {
                    awaited = nullptr;
                    arrived.notify_one();
                }
            }
            wake_port();
        }
    }

    void rest_port(lt::error_code const& trouble) {
        std::scoped_lock const lock(settings_mutex);
        if (port_rest.begin(PortRest::Clock::now())) {
            spdlog::warn("The peer port takes no connections for a while: {}", trouble.message());
            apply_settings();
        }
    }

    void wake_port() {
        std::scoped_lock const lock(settings_mutex);
        if (port_rest.end_if_due(PortRest::Clock::now())) {
            apply_settings(); // also undoes libtorrent's cut of the limit on connections
        }
    }

    void take(Settings const& chosen, Network const& routed) {
        settings = pack_of(chosen, routed);
        dialler.allow_utp(dials_by_utp(chosen, routed));
        dialler.encrypt_first(chosen.encryption == api::Encryption::preferred);
    }

    /// Needs `settings_mutex`.
    void apply_settings() {
        auto pack = settings;
        if (port_rest.is_resting()) {
            pack.set_str(Pack::listen_interfaces, "");
        }
        session.apply_settings(std::move(pack));
    }

    void await(std::function<void()> const& ask, Awaited answer) {
        std::unique_lock lock(mutex);
        awaited = std::move(answer);
        ask();
        arrived.wait_for(lock, longest_wait_for_alert, [&] { return !awaited; });
        awaited = nullptr;
    }

    std::filesystem::path dht_file;
    Listener listener;
    /// It outlives the session, whose last words to trackers take it too.
    std::unique_ptr<SessionRoute> route;
    lt::session session;
    Dialler dialler{session};
    std::unique_ptr<p2p::Trading> trading;
    std::mutex mutex;
    std::condition_variable arrived;
    Awaited awaited;
    std::mutex settings_mutex;
    Pack settings;
    PortRest port_rest;
    std::jthread pumping;
};

Result<std::unique_ptr<TorrentEngine>> TorrentEngine::open(std::filesystem::path const& folder,
                                                           Settings const& settings, Network const& network,
                                                           LibtorrentDisk& disk, Listener listener) {
    auto const dht_file = folder / "dht.cache";
    auto route = std::make_unique<SessionRoute>();
    auto const routed = route->follow(settings, network);
    std::unique_ptr<State> state(new State{dht_file, std::move(listener), std::move(route),
                                           lt::session(starting_params(dht_file, settings, routed, disk))});
    state->take(settings, routed);
    // libtorrent's usual extensions, but for the one that `add_metadata_extensions` stands in for.
    state->session.add_extension(lt::create_ut_pex_plugin);
    state->session.add_extension(lt::create_smart_ban_plugin);
    // By default, speed limits skip peers on the local network.
    state->session.set_peer_class_filter(
        for_every_address(1U << static_cast<std::uint32_t>(lt::session::global_peer_class_id)));
    QUID_TRY(trading, p2p::Trading::open(state->session, folder, [](Gravity gravity, std::string const& line) {
                 constexpr std::array levels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn};
                 spdlog::log(levels.at(static_cast<std::size_t>(gravity)), line);
             }));
    state->trading = std::move(trading);
    state->pumping = std::jthread([raw = state.get()](std::stop_token const& stop) { raw->pump(stop); });
    return std::unique_ptr<TorrentEngine>(new TorrentEngine(std::move(state)));
}

TorrentEngine::TorrentEngine(std::unique_ptr<State> state) : state_(std::move(state)) {}

TorrentEngine::~TorrentEngine() {
    if (state_->session.is_dht_running()) {
        auto const nodes = lt::write_session_params_buf(state_->session.session_state(lt::session::save_dht_state),
                                                        lt::session::save_dht_state);
        std::ignore = write_file(state_->dht_file, as_bytes({nodes.data(), nodes.size()}), Readers::owner); // a cache
    }
}

void TorrentEngine::configure(Settings const& settings, Network const& network) {
    std::scoped_lock const lock(state_->settings_mutex);
    state_->take(settings, state_->route->follow(settings, network));
    state_->apply_settings();
}

void TorrentEngine::reopen_sockets() {
    state_->session.reopen_network_sockets();
}

p2p::Trading& TorrentEngine::trading() {
    return *state_->trading;
}

Dialler& TorrentEngine::dialler() {
    return state_->dialler;
}

lt::session_handle TorrentEngine::session() {
    return state_->session;
}

Result<lt::torrent_handle> TorrentEngine::add(lt::add_torrent_params params) {
    lt::error_code error;
    auto torrent = state_->session.add_torrent(std::move(params), error);
    if (error) {
        return fail("{}", error.message());
    }
    return torrent;
}

void TorrentEngine::remove(lt::torrent_handle const& torrent) {
    state_->session.remove_torrent(torrent);
}

std::vector<lt::torrent_status> TorrentEngine::changed_statuses() {
    std::vector<lt::torrent_status> statuses;
    state_->await([&] { state_->session.post_torrent_updates(lt::torrent_handle::query_accurate_download_counters); },
                  [&](lt::alert& alert) {
                      auto* const update = lt::alert_cast<lt::state_update_alert>(&alert);
                      if (update != nullptr) {
                          statuses = std::move(update->status);
                      }
                      return update != nullptr;
                  });
    return statuses;
}

std::optional<lt::add_torrent_params> TorrentEngine::resume_data(lt::torrent_handle const& torrent) {
    std::optional<lt::add_torrent_params> params;
    state_->await([&] { torrent.save_resume_data(); },
                  [&](lt::alert& alert) {
                      if (is_about<lt::save_resume_data_alert>(alert, torrent)) {
                          params = std::move(static_cast<lt::save_resume_data_alert&>(alert).params);
                      }
                      return is_about<lt::save_resume_data_alert, lt::save_resume_data_failed_alert>(alert, torrent);
                  });
    return params;
}

} // namespace quid::node
