#pragma once

#include "quid/cashlib/wallet/link.hpp"
#include "quid/daemon/http/message.hpp"
#include "quid/daemon/services/bank_front.hpp"
#include "quid/daemon/services/news_messages.hpp"

#include <list>
#include <mutex>

namespace quid::services {

/// Answers a wallet's whole reading at once, and serves the full pages of the feed of serials. Safe to share between
/// threads. A failing store throws.
class ReadingRoom {
public:
    [[nodiscard]] static Reading read(BankFront& bank, Instant now, wallet::Bookmarks const& from);
    /// Any cache may keep the answer for good.
    [[nodiscard]] http::Response page(BankFront& bank, community::FeedPosition const& end);
    [[nodiscard]] bool has_page(community::FeedPosition const& end) { return kept_page(end).has_value(); }

private:
    [[nodiscard]] std::optional<Bytes> kept_page(community::FeedPosition const& end);

    std::mutex mutex_;
    /// The last ones that were asked for come first.
    std::list<std::pair<community::FeedPosition, Bytes>> pages_;
};

} // namespace quid::services
