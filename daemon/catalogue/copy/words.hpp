// How text becomes the terms of the full-text index. A term holds no ASCII but small letters and digits, and the marks
// `#` and `=`, which no word can have. So nothing that a user types is taken for the index's own syntax.
#pragma once

#include "quid/base/result.hpp"

#include <vector>

namespace quid::catalogue {

constexpr std::size_t max_search_words = 32;
/// In bytes.
constexpr std::size_t longest_search = 1024;

/// Without case, accents and apostrophes. In a script that has no spaces, a word is all that stands together.
[[nodiscard]] std::vector<std::string> words_of(std::string_view text);

/// All that a text is found by, with a space after each.
[[nodiscard]] std::string terms_of(std::string_view text);
/// Stands for a whole tag.
[[nodiscard]] std::string tag_term(std::string_view tag);

/// What an entry must match to have these words, each as FTS5 writes it.
[[nodiscard]] Result<std::vector<std::string>> patterns_for(std::string_view typed);

} // namespace quid::catalogue
