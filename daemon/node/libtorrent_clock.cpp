#include "quid/daemon/node/libtorrent_clock.hpp"

#include "quid/base/uptime.hpp"

#include <dlfcn.h>
#include <libtorrent/version.hpp>

namespace quid::node {
namespace {

static_assert(std::is_same_v<lt::clock_type, std::chrono::system_clock>, "libtorrent's clock needs no help any more");

lt::time_point calendar_now() {
    timespec time{};
    clock_gettime(CLOCK_REALTIME, &time);
    return lt::time_point(std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec));
}

bool lies_in_libtorrent(void const* code) {
    static auto const library = [] {
        dl_find_object found{};
        _dl_find_object(const_cast<char*>(lt::version()), &found);
        return found;
    }();
    return std::less_equal<>()(library.dlfo_map_start, code) && std::less<>()(code, library.dlfo_map_end);
}

} // namespace

lt::time_point libtorrent_now() {
    static auto const machine_started = calendar_now() - Uptime::now().time_since_epoch();
    return machine_started + Uptime::now().time_since_epoch();
}

} // namespace quid::node

// libtorrent has no hook for its clock, so this takes the place of the standard library's function. Dates, the log and
// timed waits need the calendar, and keep it.
[[gnu::noinline]] std::chrono::system_clock::time_point std::chrono::system_clock::now() noexcept {
    return quid::node::lies_in_libtorrent(__builtin_return_address(0)) ? quid::node::libtorrent_now()
                                                                       : quid::node::calendar_now();
}
