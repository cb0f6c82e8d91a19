#include "quid/daemon/services/news_messages.hpp"

#include "quid/base/text.hpp"

namespace quid::services {

std::string page_path(community::FeedPosition const& end) {
    return std::string(serials_path) + to_hex(encode(end));
}

std::optional<community::FeedPosition> page_named_in(std::string_view target) {
    auto const start = target.rfind(serials_path);
    if (start == std::string_view::npos) {
        return std::nullopt;
    }
    auto const end = from_hex(target.substr(start + serials_path.size())).and_then(decode<community::FeedPosition>);
    return end && end->length > 0 && end->length % full_page_entries == 0 ? std::optional(*end) : std::nullopt;
}

} // namespace quid::services
