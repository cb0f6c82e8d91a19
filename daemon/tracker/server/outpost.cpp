#include "quid/daemon/tracker/server/outpost.hpp"

#include <utility> // Boost 1.74's coroutines need it first

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/udp.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>

#include <deque>
#include <thread>

namespace quid::tracker {
namespace {

namespace asio = boost::asio;
using Tcp = asio::ip::tcp;
using Udp = asio::ip::udp;
using ErrorCode = boost::system::error_code;

/// Long enough for the kernel to repeat a lost SYN once.
constexpr auto probe_timeout = std::chrono::seconds(2);
constexpr std::size_t most_probes_at_once = 256;
/// A further one is dropped. Its daemon asks again.
constexpr std::size_t most_probes_waiting = 1024;

Address address_from(asio::ip::address const& address) {
    return {(address.is_v4() ? asio::ip::make_address_v6(asio::ip::v4_mapped, address.to_v4()) : address.to_v6())
                .to_bytes()};
}

} // namespace

struct Outpost::State {
    void listen(http::Endpoint const& at) {
        try {
            auto const address = at.host == "localhost"
                                     ? asio::ip::address(asio::ip::address_v4::loopback())
                                     : Udp::resolver(io).resolve(at.host, "", {}).begin()->endpoint().address();
            own_address = address;
            udp = Udp::socket(io, {address, at.port});
            udp.non_blocking(true);
            receive();
        } catch (boost::system::system_error const& error) {
            udp_problem = fmt::format("The tracker cannot have UDP port {}, so fewer members behind NATs will meet: {}",
                                      at.port, error.code().message());
        }
    }

    void receive() {
        udp.async_receive_from(asio::buffer(packet), sender, [this](ErrorCode error, std::size_t size) {
            auto const reply =
                error ? Bytes()
                      : duties.answer_packet({address_from(sender.address()), sender.port()}, {packet.data(), size});
            if (!reply.empty()) {
                udp.send_to(asio::buffer(reply), sender, 0, error);
            }
            receive();
        });
    }

    void tick() {
        timer.expires_after(std::chrono::seconds(1));
        timer.async_wait([this](ErrorCode /*cancelled*/) {
            duties.each_second();
            tick();
        });
    }

    void start_probes() {
        for (; probing < most_probes_at_once && !waiting.empty(); waiting.pop_front()) {
            Tcp::endpoint const target(asio::ip::make_address(text_of(waiting.front().address)), waiting.front().port);
            auto const socket = std::make_shared<Tcp::socket>(io);
            ErrorCode ignored;
            socket->open(target.protocol(), ignored); // NOLINT(bugprone-unused-return-value)
            // A daemon knows a probe by the address that it comes from.
            if (!own_address.is_unspecified()) {
                socket->bind({own_address, 0}, ignored); // NOLINT(bugprone-unused-return-value)
            }
            auto const deadline = std::make_shared<asio::steady_timer>(io, probe_timeout);
            deadline->async_wait([socket](ErrorCode error) {
                socket->close(error); // NOLINT(bugprone-unused-return-value)
            });
            ++probing;
            socket->async_connect(target, [this, deadline](ErrorCode /*outcome*/) {
                deadline->cancel();
                --probing;
                start_probes();
            });
        }
    }

    Duties duties;
    asio::io_context io;
    asio::steady_timer timer{io};
    asio::ip::address own_address;
    std::string udp_problem;
    Udp::socket udp{io};
    Udp::endpoint sender;
    std::array<std::uint8_t, 512> packet{};
    std::deque<Socket> waiting;
    std::size_t probing = 0;
    std::thread thread;
};

Outpost::Outpost(http::Endpoint const& listen, Duties duties) : state_(std::make_unique<State>()) {
    state_->duties = std::move(duties);
    // The HTTPS server refuses such a host, and no name server may hear of it.
    if (!http::is_onion(listen.host)) {
        state_->listen(listen);
    }
    state_->tick();
    state_->thread = std::thread([&io = state_->io] { io.run(); });
}

Outpost::~Outpost() {
    state_->io.stop();
    state_->thread.join();
}

std::string const& Outpost::udp_problem() const {
    return state_->udp_problem;
}

void Outpost::probe(Socket const& target) {
    asio::post(state_->io, [&state = *state_, target] {
        if (state.waiting.size() < most_probes_waiting) {
            state.waiting.push_back(target);
            state.start_probes();
        }
    });
}

} // namespace quid::tracker
