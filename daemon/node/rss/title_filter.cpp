#include "quid/daemon/node/rss/title_filter.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/catalogue/copy/words.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

namespace quid::node::rss {
namespace {

/// Each has a space before and after it, so that a search for " word " finds only a whole one.
std::string spaced_words(std::string_view text) {
    std::string spaced = " ";
    for (auto const& word : catalogue::words_of(text)) {
        spaced += word + ' ';
    }
    return spaced;
}

/// A word or a phrase, as `spaced_words` would have it.
Result<std::string> term_for(std::string_view typed) {
    auto term = spaced_words(typed);
    if (term == " ") {
        return fail("'{}' has no letter or digit: to look for signs, use a regular expression", typed);
    }
    if (typed.size() > 2 && typed.substr(1, typed.size() - 2).find('*') != std::string_view::npos) {
        return fail("'{}' can have a * only at its start or end", typed);
    }
    // Chinese, Japanese and Thai have no spaces, and three bytes for each letter.
    bool const is_unspaced = std::ranges::any_of(as_bytes(term), [](auto byte) { return byte >= 0xE0; });
    if (typed.ends_with('*') || is_unspaced) {
        term.pop_back();
    }
    return typed.starts_with('*') || is_unspaced ? term.substr(1) : term;
}

using Alternatives = std::vector<std::vector<std::string>>;

Result<Alternatives> alternatives_in(std::string_view text) {
    Alternatives alternatives(1);
    while (!text.empty()) {
        bool const is_phrase = text.starts_with('"');
        text.remove_prefix(is_phrase ? 1 : 0);
        auto const typed = text.substr(0, text.find_first_of(is_phrase ? "\"" : " \t\r\n,|"));
        // A title that is pasted has lone signs between its words.
        if (!typed.empty() && typed != "-" && typed != "&" && typed != "*") {
            QUID_TRY(term, term_for(typed));
            alternatives.back().push_back(std::move(term));
        }
        text.remove_prefix(typed.size());
        if (text.starts_with('|')) {
            alternatives.emplace_back();
        }
        text.remove_prefix(text.empty() ? 0 : 1);
    }
    std::erase_if(alternatives, [](auto const& terms) { return terms.empty(); });
    return alternatives;
}

bool has_term(std::string const& words, std::string const& term) {
    if (words.find(term) != std::string::npos) {
        return true;
    }
    // S02 stands for the season's episodes too.
    bool const is_season = term.size() > 3 && term.starts_with(" s") && term.ends_with(' ') &&
                           term.find_first_not_of("0123456789", 2) == term.size() - 1;
    return is_season && words.find(term.substr(0, term.size() - 1) + 'e') != std::string::npos;
}

Result<TitleFilter::Test> test_of_words(std::string_view text, bool needs_all) {
    QUID_TRY(alternatives, alternatives_in(text));
    if (alternatives.empty()) {
        return TitleFilter::Test();
    }
    return [alternatives = std::move(alternatives), needs_all](std::string_view title) -> std::optional<bool> {
        auto const is_there = [words = spaced_words(title)](auto const& term) { return has_term(words, term); };
        return std::ranges::any_of(alternatives, [&](auto const& terms) {
            return needs_all ? std::ranges::all_of(terms, is_there) : std::ranges::any_of(terms, is_there);
        });
    };
}

Result<std::shared_ptr<pcre2_code>> compiled_regex(std::string_view pattern) {
    int error = 0;
    PCRE2_SIZE offset = 0;
    auto* const code = pcre2_compile(as_bytes(pattern).data(), pattern.size(),
                                     PCRE2_UTF | PCRE2_CASELESS | PCRE2_ANCHORED, &error, &offset, nullptr);
    if (code == nullptr) {
        std::array<PCRE2_UCHAR, 256> message{};
        pcre2_get_error_message(error, message.data(), message.size());
        return fail("this is no regular expression: {}", reinterpret_cast<char const*>(message.data()));
    }
    return std::shared_ptr<pcre2_code>(code, pcre2_code_free);
}

Result<TitleFilter::Test> test_of_regex(std::string_view pattern) {
    constexpr std::uint32_t most_steps = 200'000;
    constexpr std::uint32_t most_kibibytes = 4096;
    if (trim(pattern).empty()) {
        return TitleFilter::Test();
    }
    QUID_CHECK(compiled_regex(pattern));
    // PCRE2 would count its steps anew for each place at which it begins.
    QUID_TRY(code, compiled_regex(fmt::format(".*?(?:{})", pattern)));
    std::shared_ptr<pcre2_match_context> const limits(pcre2_match_context_create(nullptr), pcre2_match_context_free);
    pcre2_set_match_limit(limits.get(), most_steps);
    pcre2_set_heap_limit(limits.get(), most_kibibytes);
    return [code = std::move(code), limits](std::string_view title) -> std::optional<bool> {
        std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> const data(
            pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
        int const outcome =
            pcre2_match(code.get(), as_bytes(title).data(), title.size(), 0, 0, data.get(), limits.get());
        return outcome >= 0 || outcome == PCRE2_ERROR_NOMATCH ? std::optional(outcome >= 0) : std::nullopt;
    };
}

} // namespace

Result<TitleFilter> TitleFilter::of(api::RssRule const& rule) {
    auto const test = [&](std::string const& text, std::string_view name, bool needs_all) -> Result<Test> {
        if (text.size() > longest_pattern) {
            return fail("\"{}\" can have {} bytes at most", name, longest_pattern);
        }
        auto made = rule.is_regex ? test_of_regex(text) : test_of_words(text, needs_all);
        return made ? made : fail("{}: {}", name, made.error().message);
    };
    QUID_TRY(contains, test(rule.contains, "must contain", true));
    QUID_TRY(excludes, test(rule.excludes, "must not contain", false));
    TitleFilter filter;
    filter.contains_ = std::move(contains);
    filter.excludes_ = std::move(excludes);
    return filter;
}

bool TitleFilter::passes(std::string_view title) const {
    return (!contains_ || contains_(title).value_or(false)) && (!excludes_ || !excludes_(title).value_or(true));
}

} // namespace quid::node::rss
