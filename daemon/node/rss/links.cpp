#include "quid/daemon/node/rss/links.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/http/fetch.hpp"

namespace quid::node::rss {
namespace {

/// "USER:PASSWORD@", or nothing.
std::string_view login_in(std::string_view url) {
    auto const rest = url.substr(url.find("://") + 3);
    return rest.substr(0, rest.substr(0, rest.find_first_of("/?#")).rfind('@') + 1);
}

/// With any scheme, as trackers have UDP too. Empty if it has none.
std::string host_in(std::string_view url) {
    auto const parsed = http::Url::parse(fmt::format("http{}", url.substr(std::min(url.find("://"), url.size()))));
    return parsed ? parsed->endpoint.host : "";
}

bool may_lead_here(std::string_view url) {
    return http::is_this_machine(host_in(url));
}

} // namespace

bool is_local_url(std::string_view url) {
    return http::is_loopback(host_in(url));
}

Result<std::string> followable_link(std::string const& link, std::string const& base, bool may_be_local) {
    if (link.empty()) {
        return fail("It has no link to a torrent.");
    }
    if (lower_case(link).starts_with("magnet:")) {
        return link;
    }
    auto const whole = http::resolve_link(base, link);
    if (!whole || !is_web_address(*whole)) {
        return fail("Its link is neither a magnet link nor a web address.");
    }
    if (!may_be_local && may_lead_here(*whole)) {
        return fail("Its link leads to this machine, which a feed from elsewhere may not do.");
    }
    return *whole;
}

Result<Source> fetch_linked(http::Client& web, std::string const& link, std::string const& feed_url,
                            std::string const& cookies) {
    QUID_TRY(site, http::Url::parse(feed_url));
    auto const target = http::Url::parse(link);
    bool const is_same_site = target && target->tls == site.tls && target->endpoint == site.endpoint;
    auto url = link;
    if (is_same_site && login_in(link).empty()) {
        url.insert(url.find("://") + 3, login_in(feed_url));
    }
    return fetch_source(web, url, is_same_site ? cookies : "", is_local_url(feed_url));
}

void drop_local_hosts(Record& record) {
    std::erase_if(record.trackers, [](Tracker const& tracker) { return may_lead_here(tracker.url); });
    std::erase_if(record.web_seeds, may_lead_here);
    std::erase_if(record.peers, [](std::string const& peer) { return may_lead_here("tcp://" + peer); });
}

} // namespace quid::node::rss
