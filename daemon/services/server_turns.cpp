#include "quid/daemon/services/server_turns.hpp"

#include "quid/base/text.hpp"
#include "quid/cashlib/bank/messages.hpp"
#include "quid/cashlib/community/claims_gap.hpp"
#include "quid/cashlib/wallet/link.hpp"
#include "quid/daemon/services/admission_messages.hpp"
#include "quid/daemon/services/news_messages.hpp"
#include "quid/daemon/services/wire.hpp"

namespace quid::services {
namespace {

bool is_large_request(std::size_t bytes) {
    return bytes > bank::max_request_bytes;
}

/// A whole page is the dearest thing that anyone can ask for, and a running wallet seldom needs one.
std::string party_of_reader(std::uint64_t from, std::uint64_t feed_length) {
    constexpr std::uint64_t longest_news = 256;
    return from < feed_length && feed_length - from > longest_news ? std::string(party_of_late_readers) : "";
}

std::string party_of_reader(BankFront& bank, community::FeedRequest const& read) {
    auto const party = party_of_reader(read.from, bank.feed_length(read.name));
    return party.empty() && read.name == community::FeedName::serials && bank.is_behind() ? "readers of new serials"
                                                                                          : party;
}

ShownPass const* pass_in(DisputeRequest const& request) {
    if (auto const* const resolve = std::get_if<Signed<Resolve>>(&request)) {
        return &resolve->value.pass;
    }
    auto const* const claim = std::get_if<Signed<MakeClaim>>(&request);
    return claim != nullptr ? &claim->value.pass : nullptr;
}

} // namespace

std::string line_by_size(http::Request const& request) {
    if (request.target.ends_with(catalogue_path)) {
        return "catalogue";
    }
    if (request.target.ends_with(admission_path)) {
        return "admission";
    }
    // A preview has seen only the start of the body.
    auto const stated = parse_integer(http::header(request.headers, "Content-Length"), 0, INT64_MAX);
    auto const bytes = static_cast<std::size_t>(stated.value_or(0));
    if (bytes <= longest_public_read || request.target.ends_with(claims_path) || request.target.ends_with(news_path)) {
        return "public";
    }
    constexpr std::size_t longest_small_request = 32 << 10;
    return is_large_request(bytes) ? "large" : bytes > longest_small_request ? "medium" : "small";
}

std::string party_at_bank(BankFront& bank, ByteView request) {
    auto const asked = decode<bank::Request>(request);
    if (request.size() <= longest_public_read) {
        auto const* const read = asked ? std::get_if<community::FeedRequest>(&*asked) : nullptr;
        return read != nullptr ? party_of_reader(bank, *read) : "";
    }
    if (!asked) {
        return "strangers";
    }
    if (auto const account = bank.sender_of(*asked)) {
        return fmt::format("account {}", static_cast<std::uint32_t>(*account));
    }
    // These can cost as much as a deposit, and must not hold up a join.
    if (std::holds_alternative<bank::GiftCoins>(*asked)) {
        return "givers";
    }
    return std::holds_alternative<bank::Reminder>(*asked) ? "senders of reminders" : "strangers";
}

std::string party_at_reading(BankFront& bank, ByteView request) {
    using community::FeedName;
    auto const from = decode<wallet::Bookmarks>(request).value_or(wallet::Bookmarks());
    auto const party = party_of_reader(bank, {FeedName::serials, from.serials});
    return party.empty() ? party_of_reader(bank, {FeedName::revocations, from.revocations}) : party;
}

std::string party_at_claims_feed(arbiter::Arbiter& arbiter, ByteView request) {
    auto const decoded = decode<community::ClaimsFeedRequest>(request);
    auto const* const read = decoded ? std::get_if<community::FeedRequest>(&decoded->asked) : nullptr;
    return read != nullptr ? party_of_reader(read->from, arbiter.feed_length()) : "";
}

std::string party_at_arbiter(arbiter::Arbiter& arbiter, ByteView request) {
    // Even finding out who sent one takes long.
    if (is_large_request(request.size())) {
        return "senders of large requests";
    }
    auto const asked = decode<DisputeRequest>(request);
    if (!asked) {
        return {};
    }
    // The pass is not checked yet. But only its member and the arbiter know this pseudonym, and a made-up one is
    // refused before any escrow is opened.
    if (auto const* const pass = pass_in(*asked)) {
        return "pseudonym " + to_hex(encode(pass->pseudonym));
    }
    if (auto const sender = arbiter.sender_of(*asked)) {
        return (sender->is_buyer ? "buyer " : "seller ") + to_hex(sender->contract);
    }
    return std::holds_alternative<Signed<first_release::OpenClaim>>(*asked) ? "sellers of the first release" : "";
}

} // namespace quid::services
