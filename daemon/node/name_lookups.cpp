#include "quid/daemon/node/name_lookups.hpp"

#include <dlfcn.h>
#include <netdb.h>

#include <algorithm>
#include <mutex>

namespace quid::node {
namespace {

struct LookupGate {
    std::mutex mutex;
    std::optional<std::vector<std::string>> allowed;
};

/// Never destroyed, since a lookup's thread may outlive main().
LookupGate& lookup_gate() {
    static auto* const gate = new LookupGate;
    return *gate;
}

bool may_look_up_name(std::string_view host) {
    auto& gate = lookup_gate();
    std::scoped_lock const lock(gate.mutex);
    return !gate.allowed || host == "localhost" || std::ranges::count(*gate.allowed, host) > 0;
}

} // namespace

void restrict_name_lookups(std::optional<std::vector<std::string>> allowed) {
    std::scoped_lock const lock(lookup_gate().mutex);
    lookup_gate().allowed = std::move(allowed);
}

} // namespace quid::node

/// libtorrent and libcurl always name a port. A server that looks for its own address to listen on does not.
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
extern "C" int getaddrinfo(char const* host, char const* port, addrinfo const* hints, addrinfo** found) {
    static auto* const resolver = reinterpret_cast<decltype(&getaddrinfo)>(dlsym(RTLD_NEXT, "getaddrinfo"));
    if (host == nullptr || port == nullptr || quid::node::may_look_up_name(host)) {
        return resolver(host, port, hints, found);
    }
    auto only_numbers = hints != nullptr ? *hints : addrinfo{};
    only_numbers.ai_flags |= AI_NUMERICHOST;
    return resolver(host, port, &only_numbers, found);
}
