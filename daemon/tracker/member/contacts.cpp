#include "quid/daemon/tracker/member/contacts.hpp"

#include <netdb.h>

#include <future>
#include <thread>

namespace quid::tracker {
namespace {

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

std::optional<Contact> contact_for(Dial const& dial, Surroundings const& surroundings) {
    auto const& tracker = surroundings.tracker;
    auto const in_use = std::ranges::find(tracker, is_v4(surroundings.seen_at), is_v4);
    if (dial.port == 0 || (!dial.address && in_use == tracker.end())) {
        return std::nullopt;
    }
    auto const& address = dial.address ? *dial.address : *in_use;
    auto const scope = scope_of(address);
    bool const is_as_far_as_tracker = scope == Scope::world || std::ranges::any_of(tracker, [&](Address const& own) {
                                          return scope_of(own) <= scope;
                                      });
    bool const may_be_neighbour = scope == Scope::site && dial.way == Way::tcp && surroundings.local_address &&
                                  scope_of(*surroundings.local_address) == Scope::site;
    if (scope == Scope::none || !(is_as_far_as_tracker || may_be_neighbour)) {
        return std::nullopt;
    }
    return Contact{{text_of(address), dial.port}, dial.way};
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
