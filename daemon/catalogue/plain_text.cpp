#include "quid/daemon/catalogue/plain_text.hpp"

#include "quid/base/byte_order_mark.hpp"
#include "quid/base/text.hpp"

#include <algorithm>

namespace quid::catalogue {

Result<> check_lines(std::string_view what, std::string_view text, std::size_t longest) {
    if (text.size() > longest) {
        return fail("{} has {} bytes, and can have {}", what, text.size(), longest);
    }
    if (std::ranges::any_of(split(text, '\n'), [](std::string const& line) { return printable(line) != line; })) {
        return fail("{} holds a control character, or is not UTF-8", what);
    }
    return {};
}

Result<> check_line(std::string_view what, std::string_view text, std::size_t longest) {
    if (trim(text).empty()) {
        return fail("{} is empty", what);
    }
    if (text.find('\n') != std::string_view::npos) {
        return fail("{} must be one line", what);
    }
    return check_lines(what, text, longest);
}

std::string tidy_text(std::string_view typed) {
    typed = trim(without_byte_order_mark(typed));
    std::string text;
    char previous = 0;
    for (char const letter : typed) {
        if (std::exchange(previous, letter) != '\r' || letter != '\n') {
            text += letter == '\r' ? '\n' : letter == '\t' ? ' ' : letter;
        }
    }
    return text;
}

} // namespace quid::catalogue
