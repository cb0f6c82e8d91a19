#include "quid/daemon/rpc/schema/keys.hpp"

#include "quid/base/text.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <numeric>

namespace quid::api {
namespace {

/// Longer than any name. The rest of a stranger's text is neither compared nor repeated.
constexpr std::size_t longest_name = 64;

std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (char const letter : a) {
        auto diagonal = row[0]++;
        for (std::size_t i = 1; i < row.size(); ++i) {
            auto const best = std::min({row[i] + 1, row[i - 1] + 1, diagonal + (letter == b[i - 1] ? 0 : 1)});
            diagonal = std::exchange(row[i], best);
        }
    }
    return row.back();
}

} // namespace

std::size_t find_name(std::span<std::string_view const> names, std::string_view text) {
    return std::ranges::find(names, lower_case(trim(text))) - names.begin();
}

std::string suggest_name(std::span<std::string_view const> names, std::string_view text) {
    auto const distance = [typed = lower_case(text.substr(0, longest_name))](std::string_view name) {
        return edit_distance(typed, lower_case(name));
    };
    auto const nearest = std::ranges::min_element(names, {}, distance);
    bool const is_near = nearest != names.end() && distance(*nearest) <= std::min<std::size_t>(nearest->size() / 2, 3);
    return is_near ? fmt::format(": did you mean {}?", *nearest) : "";
}

void refuse_name(rpc::Value const& value, std::span<std::string_view const> names) {
    value.refuse(fmt::format("must be one of {}", fmt::join(names, ", ")));
}

void refuse_unknown_keys(rpc::Value const& object, std::vector<std::string_view> const& known, std::string_view what) {
    for (auto const& member : object.json().items()) {
        if (std::ranges::count(known, member.key()) == 0) {
            throw rpc::BadArgument(fmt::format("{} is not {}{}", printable(member.key().substr(0, longest_name)), what,
                                               suggest_name(known, member.key())));
        }
    }
}

} // namespace quid::api
