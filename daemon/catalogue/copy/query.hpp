// A search of a daemon's own copy of the catalogue.
#pragma once

#include "quid/daemon/catalogue/copy/media.hpp"

namespace quid::catalogue {

/// `best` has first the entries with all the words in their name, and then those with most seeders. Without words it
/// is `newest`. Only `name` ascends.
enum class Order : std::uint8_t { best, newest, seeders, demand, size, cost, name };

struct Query {
    /// Or a hash, or its start.
    std::string words;
    std::vector<std::string> tags;
    Media media = medium::any;
    std::optional<std::int64_t> season;
    /// Of that season.
    std::optional<std::int64_t> episode;
    bool only_ours = false;
    Order order = Order::best;
    bool reversed = false;
    std::size_t offset = 0;
    std::size_t limit = 100;
};

struct Hit {
    Entry entry;
    Media media;
    tracker::Headcount heads;
    std::uint32_t wishes = 0;
    bool is_ours = false;
};

struct Hits {
    std::vector<Hit> page;
    /// Of all that match.
    std::size_t total = 0;
    bool knows_seeders = false;
};

/// Fewer digits could be a word, or a torrent's id.
constexpr std::size_t shortest_hash_start = 6;

/// Whether the text is a hash in hexadecimal digits, or enough of its start.
[[nodiscard]] inline bool is_hash_start(std::string_view text) {
    return text.size() >= shortest_hash_start && text.size() <= 2 * sizeof(Digest) &&
           text.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
}

} // namespace quid::catalogue
