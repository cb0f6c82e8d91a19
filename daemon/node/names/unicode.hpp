// Names in other encodings, and in the other forms of Unicode.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

struct UConverter;

namespace quid::node {

/// The composed and the decomposed form of a name or path, as far as they differ from it. Linux and Windows mostly
/// write "é" as one character, and macOS as two. What is not UTF-8 has no other spelling.
[[nodiscard]] std::vector<std::string> other_spellings(std::string_view name);

[[nodiscard]] bool is_utf8(std::string_view text);

/// An encoding from before UTF-8, such as windows-1251 or Shift_JIS.
class LegacyEncoding {
public:
    [[nodiscard]] static std::optional<LegacyEncoding> called(std::string_view label);

    /// A byte that means nothing in this encoding becomes a substitute character.
    [[nodiscard]] std::string to_utf8(std::string_view text);

private:
    explicit LegacyEncoding(UConverter* converter);

    std::unique_ptr<UConverter, void (*)(UConverter*)> converter_;
};

} // namespace quid::node
