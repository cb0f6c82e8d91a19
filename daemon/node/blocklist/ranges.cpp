#include "quid/daemon/node/blocklist/ranges.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/node/blocklist/unpacking.hpp"

#include <arpa/inet.h>

#include <algorithm>
#include <charconv>
#include <optional>

namespace quid::node {
namespace {

/// An IPv4 address is held as ::ffff:a.b.c.d while a line is read.
using ListedRange = AddressRange<Ipv6Bytes>;

constexpr Ipv6Bytes mapped_prefix{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff};
constexpr std::size_t mapped_prefix_bytes = 12;
/// In eMule's form, a range with a higher level is allowed.
constexpr unsigned highest_blocked_level = 127;

bool is_mapped(Ipv6Bytes const& address) {
    return std::equal(address.begin(), address.begin() + mapped_prefix_bytes, mapped_prefix.begin());
}

Ipv4Number unmapped(Ipv6Bytes const& address) {
    return Ipv4Number{address[12]} << 24 | Ipv4Number{address[13]} << 16 | Ipv4Number{address[14]} << 8 | address[15];
}

std::optional<unsigned> listed_number(std::string_view digits, unsigned most) {
    unsigned number = 0;
    auto const [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    return error == std::errc() && end == digits.end() && number <= most ? std::optional(number) : std::nullopt;
}

/// inet_pton would refuse the leading zeros of eMule's form, and inet_aton would take them for octal.
std::optional<Ipv6Bytes> listed_ipv4(std::string_view text) {
    auto address = mapped_prefix;
    for (auto place = mapped_prefix_bytes; place < address.size(); ++place) {
        auto const end = place + 1 < address.size() ? text.find('.') : text.size();
        auto const number = end != std::string_view::npos ? listed_number(text.substr(0, end), 255) : std::nullopt;
        if (!number) {
            return std::nullopt;
        }
        address[place] = static_cast<unsigned char>(*number);
        text.remove_prefix(std::min(end + 1, text.size()));
    }
    return address;
}

std::optional<Ipv6Bytes> listed_address(std::string_view text) {
    text = trim(text);
    if (text.size() >= INET6_ADDRSTRLEN) {
        return std::nullopt;
    }
    if (text.find(':') == std::string_view::npos) {
        return listed_ipv4(text);
    }
    Ipv6Bytes address{};
    return inet_pton(AF_INET6, std::string(text).c_str(), address.data()) == 1 ? std::optional(address) : std::nullopt;
}

/// A name may hold colons too, and may look like the start of an IPv6 address. The reading that is closest to `last`
/// wins, so that a doubt never blocks more than was meant.
std::optional<ListedRange> range_after_name(std::string_view text, Ipv6Bytes const& last) {
    std::optional<ListedRange> closest;
    for (auto start = text.size(); start > 0 && text.size() - start < INET6_ADDRSTRLEN;) {
        --start;
        auto const first = start == 0 || text[start - 1] == ':' ? listed_address(text.substr(start)) : std::nullopt;
        if (first && *first <= last && is_mapped(*first) == is_mapped(last) && (!closest || closest->first < *first)) {
            closest = ListedRange{*first, last};
        }
    }
    return closest;
}

/// [NAME:]FIRST-LAST
std::optional<ListedRange> dashed_range(std::string_view text) {
    auto const dash = text.rfind('-');
    auto const last = dash != std::string_view::npos ? listed_address(text.substr(dash + 1)) : std::nullopt;
    return last ? range_after_name(trim(text.substr(0, dash)), *last) : std::nullopt;
}

/// ADDRESS[/BITS]
std::optional<ListedRange> subnet_range(std::string_view text) {
    auto const slash = text.find('/');
    auto const written = text.substr(0, slash);
    auto const address = listed_address(written);
    unsigned const width = written.find(':') == std::string_view::npos ? 32 : 128;
    auto const fixed = slash == std::string_view::npos ? width : listed_number(trim(text.substr(slash + 1)), width);
    if (!address || !fixed) {
        return std::nullopt;
    }
    ListedRange range{*address, *address};
    for (unsigned bit = 0; bit < width - *fixed; ++bit) {
        auto const mask = static_cast<unsigned char>(1U << bit % 8);
        range.first[15 - bit / 8] &= static_cast<unsigned char>(~mask);
        range.last[15 - bit / 8] |= mask;
    }
    return range;
}

struct ListedRule {
    ListedRange range;
    bool blocks = true;
};

/// Takes the text up to the next comma off `line`.
std::string_view next_list_field(std::string_view& line) {
    auto const field = line.substr(0, line.find(','));
    line.remove_prefix(std::min(field.size() + 1, line.size()));
    return field;
}

/// A range or a subnet, and then perhaps ", LEVEL, NAME" or a comment. A comma may also stand for the dash.
std::optional<ListedRule> rule_with_fields(std::string_view line) {
    line = line.substr(0, line.find_first_of("#;"));
    auto const head = next_list_field(line);
    auto level = next_list_field(line);
    auto range = head.find('-') != std::string_view::npos ? dashed_range(head) : subnet_range(head);
    if (auto const last = range ? listed_address(level) : std::nullopt) {
        level = next_list_field(line);
        // Without a level these may be two single addresses.
        range = listed_number(trim(level), UINT32_MAX) ? range_after_name(trim(head), *last) : std::nullopt;
    }
    if (!range) {
        return std::nullopt;
    }
    return ListedRule{*range, listed_number(trim(level), UINT32_MAX).value_or(0) <= highest_blocked_level};
}

std::optional<ListedRule> listed_rule(std::string_view line) {
    // PeerGuardian's names hold any letter, so its form comes first.
    if (auto const range = dashed_range(line)) {
        return ListedRule{*range};
    }
    return rule_with_fields(line);
}

template <class Address>
void join_overlaps(std::vector<AddressRange<Address>>& ranges) {
    std::ranges::sort(ranges, {}, &AddressRange<Address>::first);
    std::size_t kept = 0;
    for (auto const& range : ranges) {
        if (kept > 0 && range.first <= ranges[kept - 1].last) {
            ranges[kept - 1].last = std::max(ranges[kept - 1].last, range.last);
        } else {
            ranges[kept++] = range;
        }
    }
    ranges.resize(kept);
    ranges.shrink_to_fit();
}

} // namespace

Result<BlockedRanges> parse_blocklist(std::string_view contents) {
    QUID_TRY(text, unpack_list(contents, max_blocklist_bytes));
    std::ranges::replace(text, '\r', '\n');
    BlockedRanges ranges;
    std::size_t rules = 0;
    for (std::string_view rest = text; !rest.empty();) {
        auto const whole = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(std::min(whole.size() + 1, rest.size()));
        auto const line = trim(whole);
        if (line.empty() || line.starts_with('#') || line.starts_with(';') || line.starts_with("//")) {
            continue;
        }
        auto const rule = listed_rule(line);
        ++(rule ? rules : ranges.skipped_lines);
        if (rules + ranges.skipped_lines > max_blocklist_ranges) {
            return fail("it has more than {} entries", max_blocklist_ranges);
        }
        if (rule && rule->blocks) {
            auto const& [first, last] = rule->range;
            if (is_mapped(first) && is_mapped(last)) {
                ranges.v4.push_back({unmapped(first), unmapped(last)});
            } else {
                ranges.v6.push_back(rule->range);
            }
        }
    }
    if (rules == 0 || rules < ranges.skipped_lines) {
        return fail("it is no list of addresses: {} of its {} lines name any", rules, rules + ranges.skipped_lines);
    }
    join_overlaps(ranges.v4);
    join_overlaps(ranges.v6);
    return ranges;
}

} // namespace quid::node
