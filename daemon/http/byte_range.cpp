#include "quid/daemon/http/byte_range.hpp"

#include "quid/base/text.hpp"

namespace quid::http {
namespace {

constexpr auto past_any_body = std::numeric_limits<std::int64_t>::max() - 1;

/// Empty text is a bound that was left out.
bool is_bound(std::string_view text) {
    return text.find_first_not_of("0123456789") == std::string_view::npos;
}

std::int64_t bound_of(std::string_view digits) {
    return parse_integer(digits, 0, past_any_body).value_or(past_any_body);
}

} // namespace

ByteRange ByteRange::asked_by(std::string_view header, std::int64_t size) {
    constexpr std::string_view unit = "bytes=";
    ByteRange const whole{Kind::whole, 0, size};
    header = trim(header);
    auto const dash = header.find('-');
    if (lower_case(header.substr(0, unit.size())) != unit || dash == std::string_view::npos) {
        return whole;
    }
    auto const first = trim(header.substr(unit.size(), dash - unit.size()));
    auto const last = trim(header.substr(dash + 1));
    if (!is_bound(first) || !is_bound(last) || (first.empty() && last.empty()) ||
        (!first.empty() && bound_of(last) < bound_of(first))) {
        return whole;
    }
    auto const begin = first.empty() ? size - std::min(bound_of(last), size) : bound_of(first);
    auto const end = first.empty() ? size : std::min(bound_of(last) + 1, size);
    return begin < end ? ByteRange{Kind::part, begin, end} : ByteRange{Kind::past_the_end};
}

} // namespace quid::http
