// The daemon's copy of the catalogue, as other programs read it.
#pragma once

#include "quid/daemon/catalogue/messages.hpp"
#include "quid/daemon/http/message.hpp"
#include "quid/daemon/http/query.hpp"

#include <functional>

namespace quid::catalogue {

class Copy;
struct Query;

/// It checks no key. Safe to share between threads.
class Feeds {
public:
    using MagnetMaker = std::function<std::string(Listing const&, CommunityId const&)>;

    Feeds(Copy& copy, MagnetMaker magnet) : copy_(copy), magnet_(std::move(magnet)) {}

    /// For Prowlarr, Sonarr and Radarr.
    [[nodiscard]] http::Response torznab(http::Query const& asked) const;
    /// The newest entries that have the words `q` and each `tag`.
    [[nodiscard]] http::Response rss(http::Query const& asked) const;

private:
    [[nodiscard]] Result<std::string> channel(Query const& query, std::vector<std::int64_t> const& categories) const;

    Copy& copy_;
    MagnetMaker magnet_;
};

} // namespace quid::catalogue
