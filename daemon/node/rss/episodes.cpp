#include "quid/daemon/node/rss/episodes.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/catalogue/copy/words.hpp"

#include <fmt/format.h>

#include <charconv>
#include <optional>

namespace quid::node::rss {
namespace {

/// Reads a title from some place on. A step that does not fit takes nothing.
struct Cursor {
    std::string_view rest;

    bool take(std::string_view mark) {
        bool const fits = rest.starts_with(mark);
        rest.remove_prefix(fits ? mark.size() : 0);
        return fits;
    }
    bool take_gap() { return take(" ") || take(".") || take("_") || take("-"); }

    std::optional<int> take_number(std::string_view mark, std::size_t fewest_digits, std::size_t most_digits) {
        auto after = *this;
        bool const is_marked = after.take(mark);
        auto const digits = after.rest.substr(0, after.rest.find_first_not_of("0123456789"));
        if (!is_marked || digits.size() < fewest_digits || digits.size() > most_digits) {
            return std::nullopt;
        }
        int number = 0;
        std::from_chars(digits.begin(), digits.end(), number);
        rest = after.rest.substr(digits.size());
        return number;
    }

    [[nodiscard]] bool is_between_words() const {
        return rest.empty() || std::isalnum(static_cast<unsigned char>(rest.front())) == 0;
    }
};

using Marks = std::vector<std::string>;

Marks season_marks(Cursor at) {
    constexpr int longest_run = 100;
    auto const season = at.take_number("s", 1, 4);
    if (!season) {
        return {};
    }
    bool const may_be_whole = at.is_between_words();
    at.take_gap();
    Marks marks;
    for (auto first = at.take_number("e", 1, 4); first; first = at.take_number("e", 1, 4)) {
        auto last = at.take_number("-e", 1, 4);
        if (auto after = at; !last) {
            last = after.take_number("-", 2, 2);
            last = after.is_between_words() ? last : std::nullopt;
        }
        for (int episode = *first; episode <= std::clamp(last.value_or(0), *first, *first + longest_run); ++episode) {
            marks.push_back(fmt::format("s{}e{}", *season, episode));
        }
    }
    if (auto const counted = at.take_number("- ", 2, 4); counted && marks.empty()) {
        return {fmt::format("s{}e{}", *season, *counted)};
    }
    return marks.empty() && may_be_whole ? Marks{fmt::format("s{}", *season)} : marks;
}

Marks crossed_marks(Cursor at) {
    auto const season = at.take_number("", 1, 2);
    auto const episode = at.take_number("x", 2, 2);
    return season && episode && at.is_between_words() ? Marks{fmt::format("s{}e{}", *season, *episode)} : Marks();
}

Marks date_marks(Cursor at) {
    auto const year = at.take_number("", 4, 4);
    auto const month = at.take_gap() ? at.take_number("", 2, 2) : std::nullopt;
    auto const day = at.take_gap() ? at.take_number("", 2, 2) : std::nullopt;
    return year && month && day && *month <= 12 && *day <= 31 ? Marks{fmt::format("{}-{}-{}", *year, *month, *day)}
                                                              : Marks();
}

Marks counted_marks(Cursor at) {
    auto const episode = at.take_number("- ", 2, 4);
    at.take_number("v", 1, 1);
    return episode && at.is_between_words() ? Marks{fmt::format("e{}", *episode)} : Marks();
}

/// Without the [group] that released it, and without a year, which only some releases give.
std::string series_in(std::string_view start) {
    while (trim(start).starts_with('[') && start.find(']') != std::string_view::npos) {
        start.remove_prefix(start.find(']') + 1);
    }
    auto words = catalogue::words_of(start);
    if (words.size() > 1 && parse_integer(words.back(), 1900, 2099)) {
        words.pop_back();
    }
    std::erase(words, "and");
    return fmt::format("{}", fmt::join(words, ""));
}

} // namespace

std::vector<std::string> episodes_in(std::string_view title) {
    auto const lower = lower_case(title);
    std::string_view const text = lower;
    for (auto const read : {season_marks, crossed_marks, date_marks, counted_marks}) {
        for (std::size_t at = 0; at < text.size(); ++at) {
            bool const starts_word = at == 0 || Cursor{text.substr(at - 1)}.is_between_words();
            auto marks = starts_word ? read({text.substr(at)}) : Marks();
            for (auto& mark : marks) {
                mark = fmt::format("{} {}", series_in(text.substr(0, at)), mark);
            }
            if (!marks.empty()) {
                return marks;
            }
        }
    }
    return {};
}

} // namespace quid::node::rss
