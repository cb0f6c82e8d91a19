#include "quid/cashlib/wallet/news.hpp"

#include "quid/cashlib/community/newer.hpp"

namespace quid::wallet {
namespace {

template <class T>
Result<T> decode_from_bank(ByteView bytes) {
    auto decoded = decode<T>(bytes);
    if (!decoded && decoded.error().kind == ErrorKind::incompatible) {
        return community::runs_newer_quid("bank");
    }
    return decoded;
}

/// The entries of a page that continues the feed from `from`.
template <class Entry>
Result<std::vector<Entry>> entries_of(community::FeedPage const& page, community::FeedName name,
                                      VerifyingKey const& key, community::FeedPosition const& from,
                                      Primitives const& primitives) {
    QUID_CHECK(page.check(name, key, from, primitives));
    std::vector<Entry> entries;
    for (auto const& encoded : page.entries) {
        QUID_TRY(entry, decode_from_bank<Entry>(encoded));
        entries.push_back(entry);
    }
    return entries;
}

} // namespace

Result<Instant> News::read_revocations(Credentials const& member) {
    while (true) {
        auto const from = context_.revocations.position().length;
        QUID_TRY(page, BankClient::expect<community::FeedPage>(
                           bank_.exchange(member, community::FeedRequest{community::FeedName::revocations, from})));
        if (page.head.value.position.length != from + page.entries.size()) {
            return fail("the feed does not continue what it showed before");
        }
        QUID_CHECK(context_.revocations.learn(member.charter, page, Revocations::Source::bank));
        if (auto const date = page.head.value.complete_at) {
            return *date;
        }
    }
}

void News::strike(Instant now, StoredCoin const& coin) {
    if (coin.state == CoinState::return_sent) {
        // The return is sent again, and its receipt will say what became of the coin.
        return;
    }
    if (coin.setup && store_.is_doubted(*coin.setup)) {
        return promises_.spend_lost_award(now, *coin.setup);
    }
    // This store is an old copy, which cannot tell what else has been spent.
    if (!coin.suspect) {
        store_.suspect_all_purses();
    }
    if (coin.setup) {
        auto setup = store_.setup(*coin.setup).value();
        setup.value -= coin.shape.denomination;
        setup.open = false;
        setup.endorsements.reset();
        store_.save(setup);
    }
    store_.remove_coin(coin.id);
    context_.note_correction(now, -coin.shape.denomination);
}

Result<Instant> News::read_serials(Instant now, Credentials const& member) {
    constexpr auto feed = community::FeedName::serials;
    while (true) {
        auto const from = store_.position(feed);
        QUID_TRY(page, BankClient::expect<community::FeedPage>(
                           bank_.exchange(member, community::FeedRequest{feed, from.length})));
        QUID_TRY(entries, entries_of<community::SerialEntry>(page, feed, member.charter.current().bank_feed_key, from,
                                                             member.primitives));

        bool may_be_awarded = false;
        std::erase_if(entries, [&](community::SerialEntry const& entry) {
            auto const coin = store_.coin(entry.serial);
            may_be_awarded |= coin && coin->setup;
            return !coin;
        });
        if (may_be_awarded) {
            // An award that we have not heard of must not make us take ourselves for an old copy.
            QUID_CHECK(read_claims(now, member));
        }
        if (!page.entries.empty()) {
            store_.transact([&] {
                for (auto const& entry : entries) {
                    if (auto const coin = store_.coin(entry.serial)) {
                        strike(now, *coin);
                    }
                }
                store_.save(feed, page.head.value.position);
            });
        }
        if (auto const date = page.head.value.complete_at) {
            return *date;
        }
    }
}

} // namespace quid::wallet
