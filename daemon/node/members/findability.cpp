#include "quid/daemon/node/members/findability.hpp"

#include "quid/daemon/node/sharing.hpp"
#include "quid/daemon/tracker/member/line.hpp"

namespace quid::node {
namespace {

constexpr auto longest_wait_for_tracker = std::chrono::seconds(5);

} // namespace

Result<> check_member_tracker(catalogue::Copy& copy) {
    QUID_TRY(parameters, copy.parameters());
    copy.await_first_reading();
    QUID_CHECK(
        tracker::url_of(copy.index().profile().value_or(catalogue::Profile()).tracker.value_or(parameters.bank)));
    return {};
}

std::optional<std::string> await_tracker(Library& library, Library::Select const& select) {
    auto const deadline = std::chrono::steady_clock::now() + longest_wait_for_tracker;
    for (;; std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
        auto const lock = library.enter();
        auto const torrents = select(library.torrents());
        if (torrents.empty()) {
            return std::nullopt;
        }
        if (!awaits_tracker(*torrents.front(), library.settings()) || std::chrono::steady_clock::now() > deadline) {
            return tracker_notice(*torrents.front(), library.settings());
        }
    }
}

} // namespace quid::node
