#include "../reach/dialling_peer.hpp"

#include "quid/tests/harness/daemon.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {
namespace {

/// libtorrent alone, with a torrent that never gets its metadata and so keeps its peers.
class WaitingPeer {
public:
    WaitingPeer(char digit, std::uint8_t encryption_policy, bool takes_tcp = true) : hash_(40, digit) {
        auto settings = quiet_settings("127.0.0.1", port_);
        settings.set_int(lt::settings_pack::in_enc_policy, encryption_policy);
        settings.set_bool(lt::settings_pack::enable_incoming_tcp, takes_tcp);
        settings.set_bool(lt::settings_pack::enable_outgoing_tcp, false);
        settings.set_bool(lt::settings_pack::enable_outgoing_utp, false);
        auto params = running_in(folder_.path());
        std::ranges::fill(params.info_hashes.v1, 0x11 * (digit - '0'));
        torrent_ = session_.emplace(settings).add_torrent(std::move(params));
    }

    void introduce_to(Daemon const& daemon) const {
        daemon.quid({"add", hash_, "--peer", fmt::format("127.0.0.1:{}", port_)});
    }

    /// Waits for the first connection whose handshake is done.
    [[nodiscard]] bool is_called_with_encryption() const {
        std::vector<lt::peer_info> peers;
        bool const is_called = eventually([&] {
            torrent_.get_peer_info(peers);
            return !peers.empty() && !(peers[0].flags & (lt::peer_info::connecting | lt::peer_info::handshake));
        });
        REQUIRE(is_called);
        return static_cast<bool>(peers[0].flags & lt::peer_info::rc4_encrypted);
    }

private:
    std::string hash_;
    std::uint16_t port_ = free_port();
    TempFolder folder_;
    std::optional<lt::session> session_;
    lt::torrent_handle torrent_;
};

} // namespace

TEST_CASE("A daemon that prefers encryption uses it with each peer that can, and still reaches the others") {
    using Pack = lt::settings_pack;
    Daemon const daemon;
    WaitingPeer const before('1', Pack::pe_enabled);
    before.introduce_to(daemon);
    CHECK_FALSE(before.is_called_with_encryption());

    daemon.quid({"settings", "encryption", "preferred"});
    WaitingPeer const willing('2', Pack::pe_enabled);
    WaitingPeer const unable('3', Pack::pe_disabled);
    WaitingPeer const only_utp('4', Pack::pe_enabled, false);
    for (auto const* const peer : {&willing, &unable, &only_utp}) {
        peer->introduce_to(daemon);
    }
    CHECK(willing.is_called_with_encryption());
    CHECK_FALSE(unable.is_called_with_encryption());
    CHECK(only_utp.is_called_with_encryption());
}

} // namespace quid::test
