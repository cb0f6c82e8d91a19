#include "relay.hpp"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <deque>

namespace quid::test {
namespace {

Descriptor socket_at(std::uint32_t address) {
    Descriptor bound(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    int const yes = 1;
    setsockopt(bound.get(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
    sockaddr_in const own{AF_INET, 0, {address}};
    if (bind(bound.get(), reinterpret_cast<sockaddr const*>(&own), sizeof own) != 0) {
        throw std::runtime_error("the relay cannot have its address");
    }
    return bound;
}

bool is_readable(Descriptor const& socket) {
    pollfd ready{socket.get(), POLLIN};
    return poll(&ready, 1, 5) == 1;
}

} // namespace

Relay::Relay(Daemon const& target, char const* address, Duration delay)
    : target_port_(target.peer_port()), address_(inet_addr(address)), delay_(delay), listener_(socket_at(address_)) {
    sockaddr_in own{};
    socklen_t size = sizeof own;
    listen(listener_.get(), 16);
    getsockname(listener_.get(), reinterpret_cast<sockaddr*>(&own), &size);
    peer_ = fmt::format("{}:{}", address, ntohs(own.sin_port));
    serving_ = std::jthread([this](std::stop_token const& stop) { serve(stop); });
}

void Relay::serve(std::stop_token const& stop) {
    std::list<Descriptor> sockets;
    std::list<std::jthread> carriers;
    while (!stop.stop_requested()) {
        if (!is_readable(listener_)) {
            continue;
        }
        auto const& near = sockets.emplace_back(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
        auto const& far = sockets.emplace_back(socket_at(address_));
        sockaddr_in const target{AF_INET, htons(target_port_), {htonl(INADDR_LOOPBACK)}};
        if (connect(far.get(), reinterpret_cast<sockaddr const*>(&target), sizeof target) != 0) {
            shutdown(near.get(), SHUT_RDWR);
            continue;
        }
        carriers.emplace_back([&, this] { carry(near, far, false, stop); });
        carriers.emplace_back([&, this] { carry(far, near, true, stop); });
    }
    std::ranges::for_each(sockets, [](Descriptor const& each) { shutdown(each.get(), SHUT_RDWR); });
}

void Relay::carry(Descriptor const& from, Descriptor const& to, bool counts, std::stop_token const& stop) {
    using Clock = std::chrono::steady_clock;
    constexpr std::size_t piece_bytes = 64 << 10;
    // An empty entry is the end of the stream.
    std::deque<std::pair<Clock::time_point, Bytes>> under_way;
    std::size_t carried = 0;
    while (!stop.stop_requested()) {
        if (!under_way.empty() && under_way.back().second.empty()) {
            std::this_thread::sleep_until(under_way.front().first);
        } else if (is_readable(from)) {
            Bytes bytes(1 << 16);
            bytes.resize(std::max<ssize_t>(recv(from.get(), bytes.data(), bytes.size(), 0), 0));
            used_connections_ += counts && carried < piece_bytes && carried + bytes.size() >= piece_bytes ? 1 : 0;
            carried += bytes.size();
            under_way.emplace_back(Clock::now() + delay_, std::move(bytes));
        }
        for (; !under_way.empty() && under_way.front().first <= Clock::now(); under_way.pop_front()) {
            auto const& bytes = under_way.front().second;
            if (bytes.empty()) {
                shutdown(to.get(), SHUT_WR);
                return;
            }
            send(to.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
        }
    }
}

} // namespace quid::test
