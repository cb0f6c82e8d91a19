#include "quid/daemon/catalogue/copy/words.hpp"

#include "quid/base/text.hpp"

#include <fmt/format.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <unicode/utf8.h>

#include <algorithm>

namespace quid::catalogue {
namespace {

/// Shorter words match only whole, since nearly every entry has a word that starts so.
constexpr std::size_t shortest_word_start = 3;

/// Letters whose accent Unicode does not take apart.
std::u16string_view plain_form(UChar32 letter) {
    using Form = std::pair<UChar32, std::u16string_view>;
    constexpr auto forms = std::to_array<Form>({{U'æ', u"ae"},
                                                {U'œ', u"oe"},
                                                {U'ø', u"o"},
                                                {U'ł', u"l"},
                                                {U'đ', u"d"},
                                                {U'ð', u"d"},
                                                {U'þ', u"th"},
                                                {U'ħ', u"h"},
                                                {U'ı', u"i"},
                                                {U'’', u"'"},
                                                {U'‘', u"'"},
                                                {U'ʼ', u"'"}});
    auto const* const found = std::ranges::find(forms, letter, &Form::first);
    return found == forms.end() ? std::u16string_view() : found->second;
}

bool is_accent(UChar32 letter) {
    // These make another syllable of a kana.
    constexpr int voicing_marks = 8;
    auto const kind = u_getCombiningClass(letter);
    return kind != 0 && kind != voicing_marks;
}

std::string without_case_and_accents(std::string_view text) {
    if (std::ranges::all_of(as_bytes(text), [](auto byte) { return byte < 0x80; })) {
        return lower_case(text);
    }
    UErrorCode status = U_ZERO_ERROR;
    auto const* const folding = icu::Normalizer2::getNFKCCasefoldInstance(status);
    auto const* const parting = icu::Normalizer2::getNFDInstance(status);
    if (status > U_ZERO_ERROR) {
        throw std::runtime_error("ICU lacks its data");
    }
    auto const parted = parting->normalize(folding->normalize(icu::UnicodeString::fromUTF8(text), status), status);
    icu::UnicodeString plain;
    for (int at = 0; at < parted.length(); at = parted.moveIndex32(at, 1)) {
        auto const letter = parted.char32At(at);
        if (auto const form = letter < 0x80 ? std::u16string_view() : plain_form(letter); !form.empty()) {
            plain.append(&form.front(), static_cast<int>(form.size()));
        } else if (!is_accent(letter)) {
            plain.append(letter);
        }
    }
    std::string folded;
    folding->normalize(plain, status).toUTF8String(folded);
    return folded;
}

enum class Script : std::uint8_t { none, spaced, unspaced };

Script script_of(UChar32 letter) {
    if (letter < 0x80) {
        return (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') ? Script::spaced : Script::none;
    }
    auto const category = U_GET_GC_MASK(letter);
    if ((category & (U_GC_L_MASK | U_GC_N_MASK | U_GC_M_MASK)) == 0) {
        return u_hasBinaryProperty(letter, UCHAR_EMOJI_PRESENTATION) != 0 ? Script::unspaced : Script::none;
    }
    switch (u_getIntPropertyValue(letter, UCHAR_LINE_BREAK)) {
    case U_LB_IDEOGRAPHIC:
    case U_LB_CONDITIONAL_JAPANESE_STARTER:
    case U_LB_NONSTARTER:
    case U_LB_COMPLEX_CONTEXT:
    case U_LB_H2:
    case U_LB_H3:
        return Script::unspaced;
    default:
        return Script::spaced;
    }
}

/// The first letter of valid UTF-8.
std::string_view first_letter(std::string_view text) {
    return text.substr(0, 1 + U8_COUNT_TRAIL_BYTES_UNSAFE(text.front()));
}

std::vector<std::string_view> letters_of(std::string_view word) {
    std::vector<std::string_view> letters;
    for (; !word.empty(); word.remove_prefix(letters.back().size())) {
        letters.push_back(first_letter(word));
    }
    return letters;
}

struct FoldedWord {
    /// It may have apostrophes.
    std::string_view text;
    Script script = Script::none;

    [[nodiscard]] std::string joined() const {
        std::string word(text);
        std::erase(word, '\'');
        return word;
    }
};

std::vector<FoldedWord> split_folded(std::string_view folded) {
    std::vector<FoldedWord> words;
    auto previous = Script::none;
    for (std::size_t at = 0; at < folded.size();) {
        auto const start = at;
        UChar32 letter = 0;
        U8_NEXT_UNSAFE(folded, at, letter);
        auto const script = letter == '\'' && previous == Script::spaced ? previous : script_of(letter);
        if (script != Script::none && script == previous) {
            words.back().text = {words.back().text.begin(), folded.begin() + at};
        } else if (script != Script::none) {
            words.push_back({folded.substr(start, at - start), script});
        }
        previous = script;
    }
    return words;
}

/// Any part of a word can be told from its pairs of neighbours.
std::vector<std::string> letter_pairs(std::vector<std::string_view> const& letters) {
    std::vector<std::string> pairs;
    pairs.reserve(letters.size());
    for (std::size_t at = 1; at < letters.size(); ++at) {
        pairs.push_back(std::string(letters[at - 1]).append(letters[at]));
    }
    return pairs;
}

} // namespace

std::vector<std::string> words_of(std::string_view text) {
    auto const folded = without_case_and_accents(text);
    std::vector<std::string> words;
    std::ranges::transform(split_folded(folded), std::back_inserter(words), &FoldedWord::joined);
    return words;
}

std::string terms_of(std::string_view text) {
    auto const folded = without_case_and_accents(text);
    // Sonarr and Radarr ask for "Law and Order" and "SHIELD", where a name has "Law & Order" and "S.H.I.E.L.D.".
    std::string terms = folded.find('&') == std::string::npos ? "" : "and ";
    auto const add = [&](std::string_view term) { terms.append(term) += ' '; };
    std::string initials;
    auto const end_initials = [&] {
        if (initials.size() > 1) {
            add(initials);
        }
        initials.clear();
    };
    for (auto const& word : split_folded(folded)) {
        if (word.text.size() == 1) {
            initials += word.text;
        } else {
            end_initials();
        }
        if (word.script == Script::unspaced) {
            auto const letters = letters_of(word.text);
            std::ranges::for_each(letters, add);
            std::ranges::for_each(letter_pairs(letters), add);
        } else if (word.text.find('\'') != std::string_view::npos) {
            add(word.joined());
            std::ranges::for_each(split(word.text, '\''), add);
        } else {
            add(word.text);
        }
    }
    end_initials();
    return terms;
}

std::string tag_term(std::string_view tag) {
    // In digits, so that "c++" stays apart from "c#".
    return '#' + to_hex(as_bytes(without_case_and_accents(trim(tag))));
}

Result<std::vector<std::string>> patterns_for(std::string_view typed) {
    if (typed.size() > longest_search) {
        return fail("a search can have {} bytes", longest_search);
    }
    auto const folded = without_case_and_accents(typed);
    auto const words = split_folded(folded);
    if (words.size() > max_search_words) {
        return fail("a search can have {} words", max_search_words);
    }
    std::vector<std::string> patterns;
    for (auto const& word : words) {
        auto const joined = word.joined();
        auto const letters = letters_of(joined);
        if (word.script == Script::unspaced && letters.size() > 1) {
            std::ranges::transform(letter_pairs(letters), std::back_inserter(patterns),
                                   [](auto const& pair) { return fmt::format("\"{}\"", pair); });
        } else {
            patterns.push_back(fmt::format("\"{}\"{}", joined, letters.size() >= shortest_word_start ? "*" : ""));
        }
    }
    std::ranges::sort(patterns);
    patterns.erase(std::ranges::unique(patterns).begin(), patterns.end());
    return patterns;
}

} // namespace quid::catalogue
