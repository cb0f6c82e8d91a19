// Preloaded into a program, this sends its connections to other ports than it asks for.
//
// QUID_ROUTES holds pairs of ports, "FROM TO FROM TO". Stored data can so name ports that are not free today.
#include <dlfcn.h>
#include <netinet/in.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <sstream>

extern "C" int connect(int descriptor, sockaddr const* address, socklen_t size) {
    static auto* const real = reinterpret_cast<int (*)(int, sockaddr const*, socklen_t)>(dlsym(RTLD_NEXT, "connect"));
    char const* const routes = std::getenv("QUID_ROUTES");
    if (routes == nullptr || address->sa_family != AF_INET) {
        return real(descriptor, address, size);
    }
    sockaddr_in target{};
    std::memcpy(&target, address, sizeof target);
    std::istringstream pairs(routes);
    for (std::uint16_t from = 0, to = 0; pairs >> from >> to;) {
        if (from == ntohs(target.sin_port)) {
            target.sin_port = htons(to);
            break;
        }
    }
    return real(descriptor, reinterpret_cast<sockaddr const*>(&target), sizeof target);
}
