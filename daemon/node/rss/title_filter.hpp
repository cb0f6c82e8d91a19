// Which titles a rule is for.
#pragma once

#include "quid/daemon/rpc/schema/rss.hpp"

namespace quid::node::rss {

constexpr std::size_t longest_pattern = 2000;

class TitleFilter {
public:
    [[nodiscard]] static Result<TitleFilter> of(api::RssRule const& rule);

    /// A title on which a regular expression needs too many steps does not pass.
    [[nodiscard]] bool passes(std::string_view title) const;

    /// Says nothing if it gives up.
    using Test = std::function<std::optional<bool>(std::string_view)>;

private:
    /// Either may be empty.
    Test contains_;
    Test excludes_;
};

} // namespace quid::node::rss
