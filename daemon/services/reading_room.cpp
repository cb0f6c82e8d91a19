#include "quid/daemon/services/reading_room.hpp"

#include "quid/daemon/services/replies.hpp"

namespace quid::services {
namespace {

/// 15 MB, and all that members read who are up to an hour behind at 70 coins a second.
constexpr std::size_t most_kept_pages = 64;

} // namespace

Reading ReadingRoom::read(BankFront& bank, Instant now, wallet::Bookmarks const& from) {
    using community::FeedName;
    auto const answer = [&](bank::Request const& request) { return bank.answer(now, encode(request)); };
    Reading reading{answer(bank::ParametersRequest{from.parameters_version}),
                    answer(community::FeedRequest{FeedName::revocations, from.revocations})};
    auto rest = from.serials;
    // A reader who is nearly up to date would get a whole page for a few entries.
    if (auto const length = bank.feed_length(FeedName::serials); rest < length && length - rest >= full_page_entries) {
        for (auto end = rest - rest % full_page_entries + full_page_entries;
             end <= length && reading.full_pages.size() < 32; end += full_page_entries) {
            reading.full_pages.push_back(bank.serials_at(end));
            rest = end;
        }
    }
    reading.serials = answer(community::FeedRequest{FeedName::serials, rest});
    return reading;
}

std::optional<Bytes> ReadingRoom::kept_page(community::FeedPosition const& end) {
    std::scoped_lock const lock(mutex_);
    auto const found = std::ranges::find_if(pages_, [&](auto const& page) { return page.first == end; });
    if (found == pages_.end()) {
        return std::nullopt;
    }
    pages_.splice(pages_.begin(), pages_, found);
    return found->second;
}

http::Response ReadingRoom::page(BankFront& bank, community::FeedPosition const& end) {
    auto page = kept_page(end);
    if (!page) {
        if (bank.serials_at(end.length) != end) {
            return http::plain_text(404, "the feed has no such page");
        }
        page = encode(bank::Reply(bank.serials_up_to(end, full_page_entries)));
        std::scoped_lock const lock(mutex_);
        pages_.emplace_front(end, *page);
        pages_.resize(std::min(pages_.size(), most_kept_pages));
    }
    auto response = binary_response(*page);
    response.headers.emplace_back("Cache-Control", "public, max-age=31536000, immutable");
    return response;
}

} // namespace quid::services
