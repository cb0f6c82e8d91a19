#include "quid/daemon/catalogue/feeds/xml.hpp"

#include "quid/base/text.hpp"

#include <algorithm>

namespace quid::catalogue {

std::string as_xml(std::string_view text) {
    using Escape = std::pair<std::string_view, std::string_view>;
    constexpr auto escapes = std::to_array<Escape>({{"&", "&amp;"},
                                                    {"<", "&lt;"},
                                                    {">", "&gt;"},
                                                    {"\"", "&quot;"},
                                                    {"\xEF\xBF\xBE", "\uFFFD"},
                                                    {"\xEF\xBF\xBF", "\uFFFD"}});
    auto const harmless = printable(text);
    std::string xml;
    for (std::string_view rest = harmless; !rest.empty();) {
        auto const* const escape =
            std::ranges::find_if(escapes, [&](Escape const& each) { return rest.starts_with(each.first); });
        auto const [plain, written] = escape != escapes.end() ? *escape : Escape(rest.substr(0, 1), rest.substr(0, 1));
        xml += written;
        rest.remove_prefix(plain.size());
    }
    return xml;
}

} // namespace quid::catalogue
