#include "slow_link.hpp"

#include "quid/tests/support/process.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <deque>

namespace quid::bench {
namespace {

using LinkClock = std::chrono::steady_clock;

Descriptor loopback_socket(std::uint16_t port, int (&bind_or_connect)(int, sockaddr const*, socklen_t)) {
    Descriptor socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    int const on = 1;
    ::setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    sockaddr_in const address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    if (bind_or_connect(socket.get(), reinterpret_cast<sockaddr const*>(&address), sizeof address) != 0) {
        throw std::runtime_error("the slow link has no socket");
    }
    return socket;
}

} // namespace

SlowLink::SlowLink(std::uint16_t target_port, double bytes_per_second, std::chrono::milliseconds round_trip)
    : bytes_per_second_(bytes_per_second), one_way_(round_trip / 2), port_(test::free_port()),
      listener_(loopback_socket(port_, ::bind)) {
    ::listen(listener_.get(), 1);
    thread_ = std::thread([this, target_port] {
        Descriptor const near(::accept(listener_.get(), nullptr, nullptr));
        if (near) {
            connected_ = LinkClock::now();
            auto const far = loopback_socket(target_port, ::connect);
            std::jthread const back([&] { carry(far.get(), near.get()); });
            carry(near.get(), far.get());
        }
    });
}

SlowLink::~SlowLink() {
    is_closing_ = true;
    ::shutdown(listener_.get(), SHUT_RDWR);
    thread_.join();
}

void SlowLink::carry(int from, int to) {
    std::deque<std::pair<LinkClock::time_point, Bytes>> in_flight;
    LinkClock::time_point line_is_free;
    while (!is_closing_) {
        auto const now = LinkClock::now();
        for (; !in_flight.empty() && in_flight.front().first <= now; in_flight.pop_front()) {
            ::send(to, in_flight.front().second.data(), in_flight.front().second.size(), MSG_NOSIGNAL);
        }
        pollfd readable{from, static_cast<short>(line_is_free < now + one_way_ ? POLLIN : 0)};
        if (::poll(&readable, 1, 1) != 1) {
            continue;
        }
        Bytes packet(32 << 10);
        auto const size = ::recv(from, packet.data(), packet.size(), 0);
        if (size <= 0) {
            return;
        }
        packet.resize(size);
        bytes_carried_ += size;
        std::chrono::duration<double> const sending(static_cast<double>(size) / bytes_per_second_);
        line_is_free =
            std::max(line_is_free, LinkClock::now()) + std::chrono::duration_cast<LinkClock::duration>(sending);
        in_flight.emplace_back(line_is_free + one_way_, std::move(packet));
    }
}

} // namespace quid::bench
