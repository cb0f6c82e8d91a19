#include "quid/cashlib/community/server.hpp"

#include "quid/base/text.hpp"

#include <cctype>

namespace quid::community {

Result<std::string> clean_url(std::string_view url) {
    constexpr std::string_view scheme = "https://";
    constexpr std::size_t longest = 300;
    while (url.size() > scheme.size() && url.ends_with('/')) {
        url.remove_suffix(1);
    }
    // The scheme and the host ignore letter case; a path does not.
    auto const path = std::min(url.find('/', scheme.size()), url.size());
    auto clean = lower_case(url.substr(0, path)).append(url.substr(path));
    auto const is_plain = [](unsigned char letter) {
        return std::isalnum(letter) != 0 ||
               std::string_view("-._~:/[]").find(static_cast<char>(letter)) != std::string::npos;
    };
    if (!clean.starts_with(scheme) || path <= scheme.size() || clean.size() > longest ||
        !std::ranges::all_of(clean, is_plain)) {
        return fail("a server's URL must look like https://host:port");
    }
    return clean;
}

} // namespace quid::community
