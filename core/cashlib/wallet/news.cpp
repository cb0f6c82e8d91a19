#include "quid/cashlib/wallet/news.hpp"

#include "quid/cashlib/community/newer.hpp"
#include "quid/cashlib/wallet/reminders.hpp"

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

template <class Entry>
Result<std::vector<Entry>> entries_of(community::FeedPage const& page) {
    std::vector<Entry> entries;
    for (auto const& encoded : page.entries) {
        QUID_TRY(entry, decode_from_bank<Entry>(encoded));
        entries.push_back(entry);
    }
    return entries;
}

} // namespace

Result<community::FeedPage> News::next_page(Credentials const& member, community::FeedName feed) {
    bool const is_serials = feed == community::FeedName::serials;
    while (true) {
        auto const from = is_serials ? store_.position(feed) : context_.revocations.position();
        QUID_TRY(page, BankClient::expect<community::FeedPage>(
                           bank_.exchange(member, community::FeedRequest{feed, from.length})));
        auto const checked = page.check(feed, member.charter.current().bank_feed_key, from, member.primitives);
        if (checked) {
            return page;
        }
        if (!member.charter.is_signed_by_bank(page.head) || page.head.value.name != feed) {
            return tl::unexpected(checked.error());
        }
        QUID_TRY(earlier, Reminders(context_, bank_).way_back(member, feed, from));
        is_serials ? store_.save(feed, earlier) : context_.revocations.rewind(earlier);
    }
}

Result<Instant> News::read_revocations(Credentials const& member) {
    while (true) {
        QUID_TRY(page, next_page(member, community::FeedName::revocations));
        QUID_CHECK(context_.revocations.learn(member.charter, page, Revocations::Source::bank));
        Reminders(context_, bank_).take(page.head);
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
        QUID_TRY(page, next_page(member, feed));
        QUID_TRY(entries, entries_of<community::SerialEntry>(page));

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
                store_.recovery().save(page.head);
            });
        }
        Reminders(context_, bank_).take(page.head);
        if (auto const date = page.head.value.complete_at) {
            return *date;
        }
    }
}

} // namespace quid::wallet
