#include "quid/daemon/tracker/description.hpp"

#include "quid/cashlib/community/description.hpp"

namespace quid::tracker {
namespace {

constexpr community::DescriptionKind tracker_kind{"quid-tracker:", "tracker", "a"};

} // namespace

std::string describe(community::Server const& tracker) {
    return fmt::format("{}{}\n", tracker_kind.tag, community::to_checked_hex(encode(tracker), tracker_kind.tag));
}

Result<community::Server> parse_description(std::string_view text) {
    QUID_TRY(tracker, community::read_description<community::Server>(tracker_kind, text));
    if (community::clean_url(tracker.url).value_or("?") != tracker.url) {
        return tracker_kind.damaged();
    }
    return tracker;
}

} // namespace quid::tracker
