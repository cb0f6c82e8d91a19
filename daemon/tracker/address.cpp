#include "quid/daemon/tracker/address.hpp"

#include <arpa/inet.h>
#include <netdb.h>

#include <algorithm>
#include <future>
#include <thread>

namespace quid::tracker {
namespace {

constexpr std::size_t v4_offset = 12;
constexpr Address mapped_zero{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff}};

Scope scope_of_v4(unsigned first, unsigned second) {
    if (first == 0 || first >= 224 || (first == 169 && second == 254)) {
        return Scope::none;
    }
    // RFC 1918, and the carriers' range of RFC 6598.
    bool const is_private = first == 10 || (first == 172 && second / 16 == 1) || (first == 192 && second == 168) ||
                            (first == 100 && second / 64 == 1);
    return first == 127 ? Scope::machine : is_private ? Scope::site : Scope::world;
}

std::vector<Address> ask_name_server(std::string const& host) {
    addrinfo const hints{.ai_socktype = SOCK_STREAM};
    addrinfo* first = nullptr;
    if (getaddrinfo(host.c_str(), nullptr, &hints, &first) != 0) {
        return {};
    }
    std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> const list(first, freeaddrinfo);
    std::vector<Address> addresses;
    for (auto const* entry = first; entry != nullptr; entry = entry->ai_next) {
        std::array<char, NI_MAXHOST> text{};
        getnameinfo(entry->ai_addr, entry->ai_addrlen, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST);
        if (auto const address = parse_address(text.data())) {
            addresses.push_back(*address);
        }
    }
    return addresses;
}

} // namespace

std::optional<Address> parse_address(std::string const& text) {
    auto address = mapped_zero;
    bool const is_read = inet_pton(AF_INET, text.c_str(), &address.bytes[v4_offset]) == 1 ||
                         inet_pton(AF_INET6, text.c_str(), address.bytes.data()) == 1;
    return is_read ? std::optional(address) : std::nullopt;
}

std::string text_of(Address const& address) {
    std::array<char, INET6_ADDRSTRLEN> text{};
    return is_v4(address) ? inet_ntop(AF_INET, &address.bytes[v4_offset], text.data(), text.size())
                          : inet_ntop(AF_INET6, address.bytes.data(), text.data(), text.size());
}

bool is_v4(Address const& address) {
    return std::equal(address.bytes.begin(), address.bytes.begin() + v4_offset, mapped_zero.bytes.begin());
}

Scope scope_of(Address const& address) {
    constexpr Address loopback{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1}};
    if (is_v4(address)) {
        return scope_of_v4(address.bytes[v4_offset], address.bytes[v4_offset + 1]);
    }
    // 2000::/3 and fc00::/7.
    unsigned const first = address.bytes[0];
    return first / 32 == 1       ? Scope::world
           : first / 2 == 0x7e   ? Scope::site
           : address == loopback ? Scope::machine
                                 : Scope::none;
}

std::vector<Address> look_up(std::string const& host, std::stop_token const& stop) {
    if (auto const address = parse_address(host == "localhost" ? "127.0.0.1" : host)) {
        return {*address};
    }
    std::packaged_task<std::vector<Address>()> task([host] { return ask_name_server(host); });
    auto found = task.get_future();
    std::thread(std::move(task)).detach(); // getaddrinfo cannot be cancelled
    while (found.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
        if (stop.stop_requested()) {
            return {};
        }
    }
    return found.get();
}

} // namespace quid::tracker
