#include "quid/daemon/tracker/description.hpp"

#include "quid/cashlib/community/pasted.hpp"

namespace quid::tracker {
namespace {

constexpr char const* description_tag = "quid-tracker:";

} // namespace

std::string describe(community::Server const& tracker) {
    return fmt::format("{}{}\n", description_tag, community::to_checked_hex(encode(tracker), description_tag));
}

Result<community::Server> parse_description(std::string_view text) {
    auto const bare = lower_case(community::without_wrapping(text));
    if (!bare.starts_with(description_tag)) {
        return fail("this is not a tracker's description: use the file that `quid tracker init` wrote");
    }
    auto tracker = community::from_checked_hex(bare.substr(std::string_view(description_tag).size()), description_tag)
                       .and_then([](Bytes const& bytes) { return decode<community::Server>(bytes); });
    if (!tracker || community::clean_url(tracker->url).value_or("?") != tracker->url) {
        return fail("the tracker's description is damaged or cut short: ask its operator for a new copy");
    }
    return tracker;
}

} // namespace quid::tracker
