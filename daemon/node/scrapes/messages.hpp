// A scrape asks a tracker how large a swarm is, without joining it. This is its form in HTTP (BEP 48).
#pragma once

#include "quid/base/bytes.hpp"
#include "quid/base/time.hpp"

#include <map>

namespace quid::node {

/// Below zero if the tracker has not said.
struct SwarmCounts {
    std::int64_t seeders = -1;
    std::int64_t downloaders = -1;
    std::int64_t downloads = -1;
};

struct ScrapeAnswer {
    /// By the hash in hexadecimal digits.
    std::map<std::string, SwarmCounts> swarms;
    /// The tracker wants no scrape of them sooner than this.
    Duration least_pause{};
};

[[nodiscard]] bool is_udp_tracker(std::string_view url);
/// In lower case, and without a login or a port.
[[nodiscard]] std::string tracker_host(std::string_view url);
/// Empty if the tracker takes no scrapes.
[[nodiscard]] std::string scrape_url(std::string_view announce_url);
/// A stranger's torrent may name a program on this machine as its tracker. As libtorrent does with announces, Quid asks
/// this machine only at the usual path.
[[nodiscard]] bool has_usual_tracker_path(std::string_view announce_url);

[[nodiscard]] std::string scrape_request(std::string_view announce_url, std::vector<std::string> const& hex_hashes);
[[nodiscard]] Result<ScrapeAnswer> parse_scrape_answer(std::string_view body);

} // namespace quid::node
