#include "quid/daemon/node/names/link_selection.hpp"

#include "quid/base/text.hpp"

#include <map>

namespace quid::node {
namespace {

std::string without_url_escapes(std::string_view text) {
    std::string plain;
    for (std::size_t at = 0; at < text.size(); ++at) {
        if (auto const byte = text[at] == '%' ? from_hex(text.substr(at + 1, 2)).value_or(Bytes()) : Bytes();
            !byte.empty()) {
            plain += as_text(byte);
            at += 2;
        } else {
            plain += text[at] == '+' ? ' ' : text[at];
        }
    }
    return plain;
}

} // namespace

Result<std::vector<std::int32_t>> parse_link_selection(std::string_view escaped) {
    std::multimap<std::int64_t, std::int64_t> ranges;
    // A link that was passed on inside a URL is escaped twice.
    for (auto const& part : split(without_url_escapes(without_url_escapes(escaped)), ',')) {
        if (trim(part).empty()) {
            continue;
        }
        auto const dash = part.find('-');
        auto const first = parse_integer(trim(part.substr(0, dash)), 0, max_files);
        auto const last = dash == std::string::npos ? first : parse_integer(trim(part.substr(dash + 1)), 0, max_files);
        if (!first || !last || *last < *first) {
            return fail("the magnet link selects the files '{}': after so= it needs numbers, as in 0,2,4-6",
                        printable(part.substr(0, 40)));
        }
        ranges.emplace(*first, *last);
    }
    std::vector<std::int32_t> selected;
    for (auto const& [first, last] : ranges) {
        for (auto file = selected.empty() ? first : std::max<std::int64_t>(first, selected.back() + 1); file <= last;
             ++file) {
            if (selected.size() == max_list_items) {
                return fail("a magnet link can select {} files at most", max_list_items);
            }
            selected.push_back(static_cast<std::int32_t>(file));
        }
    }
    return selected;
}

std::vector<FileChoice> choices_of_link(std::span<std::int32_t const> selected, std::size_t file_count) {
    std::vector<FileChoice> choices(selected.empty() ? 0 : file_count, {.wanted = false});
    for (auto const file : selected) {
        if (std::cmp_less(file, file_count)) {
            choices[file].wanted = true;
        }
    }
    return choices;
}

} // namespace quid::node
