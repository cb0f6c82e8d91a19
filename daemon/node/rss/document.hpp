// Reading RSS and Atom.
#pragma once

#include "quid/base/result.hpp"
#include "quid/base/time.hpp"

#include <optional>
#include <vector>

namespace quid::node::rss {

constexpr std::size_t max_feed_bytes = 16 << 20;
constexpr std::size_t max_feed_entries = 5000;
/// In bytes. A longer title is cut, and a longer link is none.
constexpr std::size_t longest_title = 500;
constexpr std::size_t longest_link = 8192;

struct Entry {
    /// Empty if the feed gives none.
    std::string guid;
    /// One harmless line.
    std::string title;
    /// The likeliest way to its torrent, as the feed writes it. It may be relative, or empty.
    std::string link;
    std::optional<Instant> published;
    /// Of the torrent's files.
    std::optional<std::int64_t> size;
};

struct Document {
    std::string title;
    std::vector<Entry> entries;
};

/// `content_type` is the HTTP header.
[[nodiscard]] Result<Document> parse_feed(std::string_view body, std::string_view content_type = {});

} // namespace quid::node::rss
