// Members wait for news, and read all that the bank publishes in one request.
#include "quid/cashlib/bank/store.hpp"
#include "quid/daemon/http/bell.hpp"
#include "quid/daemon/services/links.hpp"
#include "quid/daemon/services/news_desk.hpp"
#include "quid/tests/local_community/raw_client.hpp"
#include "quid/tests/local_community/remote_economy.hpp"
#include "quid/tests/market/market.hpp"

namespace quid::test {
namespace {

using services::Editions;
using services::NewsDesk;

bool has_rung(http::Response const& response) {
    bool rang = false;
    response.bell->listen([&] { rang = true; });
    response.bell->listen({});
    return rang;
}

Editions edition(int bank, int arbiter) {
    return {hash_of("bank", bank), hash_of("arbiter", arbiter)};
}

} // namespace

TEST_CASE("Members who wait for news are told in turns, and one who is behind at once") {
    NewsDesk desk(edition(0, 0));
    std::vector<http::Response> held(NewsDesk::told_at_once + 1);
    std::ranges::generate(held, [&] { return desk.answer({edition(0, 0)}); });
    NewsDesk::Time const now(24h);
    desk.tick(now, edition(0, 0));
    CHECK(std::ranges::none_of(held, has_rung));

    desk.tick(now, edition(0, 1));
    CHECK(std::cmp_equal(std::ranges::count_if(held, has_rung), NewsDesk::told_at_once));
    CHECK(must(decode<Editions>(as_bytes(held.front().bell->take_body().value()))) == edition(0, 1));
    CHECK_FALSE(desk.answer({edition(0, 0)}).bell);
    auto const later = desk.answer({edition(0, 1)});
    desk.tick(now, edition(0, 1));
    CHECK(has_rung(held.back()));
    CHECK_FALSE(has_rung(later));
}

TEST_CASE("A member who makes claim after claim cannot keep all others reading, nor hold back the bank's news") {
    NewsDesk desk(edition(0, 0));
    NewsDesk::Time const now(24h);
    auto const current = [&] { return must(decode<Editions>(as_bytes(desk.answer({}).body))); };
    for (int claims = 1; claims <= 100; ++claims) {
        desk.tick(now, edition(0, claims));
    }
    CHECK(current() == edition(0, NewsDesk::editions_in_a_row));
    desk.tick(now, edition(1, 100));
    CHECK(current() == edition(1, NewsDesk::editions_in_a_row));
    desk.tick(now + NewsDesk::edition_interval, edition(1, 100));
    CHECK(current() == edition(1, 100));
}

TEST_CASE("A wallet that is told of news reads seldom, and as often as before once it is not") {
    ModelMarket market;
    auto& member = market.seller;
    int readings = 0;
    member.intercept = [&](ByteView request) {
        readings += std::holds_alternative<bank::ParametersRequest>(must(decode<bank::Request>(request))) ? 1 : 0;
        return market.bank->answer(market.now, request);
    };
    auto const readings_in = [&](Duration time) {
        readings = 0;
        for (auto const end = market.now + time; market.now < end;) {
            market.now = std::min(member->maintain(market.now), end);
        }
        return readings;
    };
    member->hear_of_news(wallet::Publisher::bank, true);
    CHECK(readings_in(6min) == 1);
    CHECK(readings_in(2min) == 1);
    member->hear_of_news(wallet::Publisher::bank, true);
    CHECK(readings_in(1s) == 1);
    // The bank could match a change of pace with the deposit, and so know whose readings these are.
    market.pay(market.buyer, member, 1);
    CHECK(readings_in(5min) == 0);
    CHECK(member->balance().undeposited == Credits{});
    member->hear_of_news(wallet::Publisher::bank, false);
    CHECK(readings_in(2min) >= 8);
}

TEST_CASE("With the default windows, a daemon that rests hears of a new standard price") {
    LocalCommunity community({.windows = {1h, 1h}});
    auto const& member = community.add_member(0);
    auto const hears_of = [&](int price) {
        community.quid({"bank", "amend", "--standard-price", std::to_string(price)});
        return eventually([&] { return member.call("session-get").at("standard-price") == price; });
    };
    CHECK(hears_of(2048));
    CHECK(hears_of(512));
    community.stop(SIGKILL);
    community.start();
    CHECK(hears_of(1024));
}

TEST_CASE("A reader who is far behind gets pages that never change, and they lead to the feed's end") {
    using community::FeedName;
    RemoteEconomy economy({});
    auto const parameters = economy.add_remote_member(0)->parameters().value();
    auto const books = must(bank::BankStore::open(economy.community.dir() / "bank.db"));
    auto feed = books->feed(FeedName::serials);
    books->transact([&] {
        for (std::uint64_t entry = 0; entry < 2 * services::full_page_entries + 10; ++entry) {
            feed.append(encode(community::SerialEntry{.denomination = Credits{static_cast<std::int64_t>(entry)}}));
        }
    });
    auto const [start, pages] = GENERATE(table<std::uint64_t, int>({{0, 3}, {100, 3}, {4096, 2}, {4200, 1}}));
    auto const answers = must(services::ServerLinks().read_ahead(parameters.bank, {parameters.version, 0, start}));
    auto position = feed.position(start);
    for (int page = 1; page <= pages; ++page) {
        auto const reply =
            answers.at(encode(bank::Request(community::FeedRequest{FeedName::serials, position.length})));
        auto const read = std::get<community::FeedPage>(must(decode<bank::Reply>(reply)));
        must(read.check(FeedName::serials, parameters.bank_feed_key, position));
        CHECK(read.head.value.complete_at.has_value() == (page == pages));
        position = read.head.value.position;
    }
    CHECK(position == feed.end());

    http::Client client({.any_key = true});
    auto const get = [&](community::FeedPosition const& end) {
        return must(client.get(must(http::Url::parse(parameters.bank.url)) / services::page_path(end)));
    };
    auto first_page = feed.position(services::full_page_entries);
    CHECK(http::header(get(first_page).headers, "Cache-Control").ends_with("immutable"));
    CHECK(get(feed.end()).status == 404);
    first_page.digest.bytes[0] ^= 1U;
    CHECK(get(first_page).status == 404);
}

} // namespace quid::test
