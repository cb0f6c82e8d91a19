// libtorrent finds the entry to free by its address and port, so two entries that share them are a use after free.
#include "dialling_peer.hpp"

#include "quid/daemon/node/dialling/peer_entries.hpp"
#include "quid/tests/support/catch.hpp"

#include <boost/asio/use_future.hpp>
#include <boost/asio/write.hpp>
#include <libtorrent/peer_connection_interface.hpp>

namespace quid::test {
namespace {

/// For each entry, the source port of its connection (or zero), and the port at which it is listed.
using ListedPorts = std::multimap<std::uint16_t, std::uint16_t>;

ListedPorts listed_ports(DiallingPeer& peer) {
    auto const read = [&] {
        ListedPorts ports;
        for (auto const* const entry : node::peer_entries(peer.torrents[0])) {
            ports.emplace(entry->connection != nullptr ? entry->connection->remote().port() : 0, entry->port);
        }
        return ports;
    };
    return post(peer.session.get_context(), boost::asio::use_future(read)).get();
}

bool comes_to_list(DiallingPeer& peer, ListedPorts const& expected) {
    return eventually([&] { return listed_ports(peer) == expected; }, std::chrono::seconds(10));
}

/// A TCP peer whose port is known before it connects.
struct Caller {
    /// All of the handshake but the peer id.
    void begin(DiallingPeer& peer) {
        socket.connect(peer.endpoint);
        std::string extensions(8, '\0');
        extensions[5] = 0x10;
        send("\023BitTorrent protocol" + extensions + peer.torrents[0].info_hashes().v1.to_string());
        REQUIRE(eventually([&] { return listed_ports(peer).contains(port); }));
    }
    void send_id() { send(fmt::format("{:020}", port)); }
    void join_as(DiallingPeer& peer, std::uint16_t claimed) {
        begin(peer);
        send_id();
        auto const message = fmt::format("\024{}d1:pi{}ee", '\0', claimed);
        send(std::string(3, '\0') + static_cast<char>(message.size()) + message);
        REQUIRE(eventually([&] { return listed_ports(peer).find(port)->second == claimed; }));
    }
    void send(std::string const& bytes) { boost::asio::write(socket, boost::asio::buffer(bytes)); }

    boost::asio::io_context context;
    lt::tcp::socket socket{context, {lt::address_v4::loopback(), 0}};
    std::uint16_t port = socket.local_endpoint().port();
};

} // namespace

TEST_CASE("Callers that stall at the ports of connected peers free no entry but their own") {
    DiallingPeer peer("127.0.0.1", free_port(), 1);
    Caller first;
    Caller first_rival;
    Caller second;
    Caller second_rival;
    first.join_as(peer, first_rival.port);
    first_rival.begin(peer);
    second.join_as(peer, second_rival.port);
    second_rival.begin(peer);

    second.socket.close();
    REQUIRE(eventually([&] { return listed_ports(peer).size() == 3; }));
    REQUIRE(listed_ports(peer).contains(first.port));

    first_rival.socket.close();
    second_rival.socket.close();
    CHECK(comes_to_list(peer, {{first.port, first_rival.port}}));
}

TEST_CASE("A peer keeps its entry when a caller from its port is turned away") {
    DiallingPeer peer("127.0.0.1", free_port(), 1);
    Caller known;
    Caller rival;
    known.join_as(peer, rival.port);
    rival.begin(peer);
    rival.send_id();
    REQUIRE(comes_to_list(peer, {{known.port, rival.port}}));

    known.socket.close();
    // It stays listed, and is dialled again.
    CHECK(comes_to_list(peer, {{0, rival.port}}));
}

} // namespace quid::test
