// How a member reads what the bank publishes in few requests, and waits for news instead of asking. None of it names an
// account, and the wallet checks all that it is given as if it had asked for each part.
#pragma once

#include "quid/cashlib/community/feed.hpp"

namespace quid::services {

/// A NewsWish, answered with Editions once they differ from it.
constexpr std::string_view news_path = "/news";
/// A wallet's Bookmarks, answered with a Reading.
constexpr std::string_view reading_path = "/reading";
/// GET, with a page's name after it. It gives the reply to a FeedRequest from the page's start.
constexpr std::string_view serials_path = "/serials/";

constexpr Duration longest_wait_for_news = std::chrono::minutes(10);
/// The feed of serials is cut into pages of so many entries, which never change once they are full.
constexpr std::uint64_t full_page_entries = 4096;

/// Each stands for the state of all that cannot wait for a member's next reading. It is the same for all members, and
/// nothing if the server does not have that part.
struct Editions {
    std::optional<Digest> bank;
    std::optional<Digest> arbiter;

    bool operator==(Editions const&) const = default;
    static auto fields(auto& self) { return std::tie(self.bank, self.arbiter); }
};

struct NewsWish {
    Editions known;

    static auto fields(auto& self) { return std::tie(self.known); }
};

/// The bank's replies to a request for the parameters and for both feeds.
struct Reading {
    Bytes parameters;
    Bytes revocations;
    /// The ends of the full pages that a reader who is far behind lacks. If there are any, `serials` follows the last.
    BoundedList<community::FeedPosition, 32> full_pages;
    Bytes serials;

    static auto fields(auto& self) {
        return std::tie(self.parameters, self.revocations, self.full_pages, self.serials);
    }
};

/// A page's name holds the hash of the whole feed up to its end, so not even a restored bank can change what it names.
[[nodiscard]] std::string page_path(community::FeedPosition const& end);
[[nodiscard]] std::optional<community::FeedPosition> page_named_in(std::string_view target);

} // namespace quid::services
