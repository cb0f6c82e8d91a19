// Seedbox: asking the policy, and doing what it says.
#include "quid/daemon/node/catalogue/links.hpp"
#include "quid/daemon/node/free_space.hpp"
#include "quid/daemon/node/seedbox/folders.hpp"
#include "quid/daemon/node/seedbox/market.hpp"
#include "quid/daemon/node/seedbox/seedbox.hpp"
#include "quid/p2p/plugin/trading.hpp"

#include <ranges>

namespace quid::node {
namespace {

/// For the spool, the stores and the user's own files.
constexpr std::int64_t drive_reserve = 256 * mebibyte;

/// The user has paused it, or its files cannot be reached to be deleted.
bool is_out_of_seedbox_reach(Torrent const& torrent) {
    auto const& trouble = torrent.files.trouble;
    return !torrent.is_wanted_running() || (trouble && trouble->kind == Trouble::Kind::drive_missing);
}

/// The tracker does not count a seedbox's downloads.
p2p::Crowd without_ourselves(p2p::Crowd crowd, bool is_whole) {
    if (is_whole && crowd.seeders > 0) {
        --crowd.seeders;
    }
    return crowd;
}

DropCause cause_of_drop(p2p::DropReason reason) {
    switch (reason) {
    case p2p::DropReason::idle:
        return DropCause::idle;
    case p2p::DropReason::stalled:
        return DropCause::stalled;
    case p2p::DropReason::displaced:
        return DropCause::displaced;
    case p2p::DropReason::over_space:
        break;
    }
    return DropCause::over_space;
}

} // namespace

Result<p2p::Restraint> Seedbox::play_round(Orders const& orders) {
    auto const folder_is_ready = prepare_seedbox_folder(orders.folder, store_);
    QUID_TRY(market, MarketView::read(copy_));
    QUID_TRY(entries, market.entries(policy_.watched()));
    auto const offers = offers_among(entries, orders, market);
    auto [rules, means, holdings] = take_stock(orders, market);
    means.free_disk = folder_is_ready ? means.free_disk : 0;
    auto const now = run_time();
    auto const plan = policy_.plan(rules, means, offers, holdings, now - std::exchange(last_round_, now));
    for (auto const& purchase : plan.buys) {
        // Its pieces would not be bought again, and dropping it would erase the user's record of them.
        if (library_.trading().has_history(purchase.torrent)) {
            passed_over_.insert(purchase.torrent);
            return plan.restraint;
        }
    }
    drop_and_reprice(plan);
    QUID_CHECK(folder_is_ready);
    for (auto const& purchase : plan.buys) {
        QUID_CHECK(buy(purchase, entries.at(purchase.torrent).listing, orders, market));
    }
    return plan.restraint;
}

std::vector<p2p::SeedboxOffer> Seedbox::offers_among(std::map<TorrentId, catalogue::Entry> const& entries,
                                                     Orders const& orders, MarketView const& market) {
    std::map<TorrentId, Choice const*> last_choices;
    for (auto const& choice : choices_) {
        last_choices[choice.torrent] = &choice;
    }
    std::vector<p2p::SeedboxOffer> offers;
    auto const today = wall_clock();
    for (auto const& [torrent, entry] : entries) {
        auto const last = last_choices.find(torrent);
        bool const is_known = last != last_choices.end();
        // What the user has taken over or removed is never chosen again.
        if (!passed_over_.contains(torrent) && (!is_known || last->second->fate == Fate::dropped)) {
            offers.push_back({torrent, entry.listing.size, at_standard(entry.listing.price, orders.rules.standard),
                              today - entry.date, market.crowd(torrent),
                              is_known ? std::optional(run_time() - last->second->ended) : std::nullopt});
        }
    }
    auto const lock = library_.enter_quietly();
    std::erase_if(offers,
                  [&](auto const& offer) { return library_.torrents().find(to_hex(offer.torrent)) != nullptr; });
    return offers;
}

Seedbox::Stocktaking Seedbox::take_stock(Orders const& orders, MarketView const& market) {
    auto const now = run_time();
    Stocktaking stock{orders.rules,
                      {.budget_left = orders.rules.budget - budget_used(choices_, orders.period, now),
                       .spare = credit_(),
                       .thin_stakes = thin_stakes(choices_, orders.period, now),
                       .free_disk = static_cast<std::int64_t>(space_near(orders.folder).available) - drive_reserve}};
    stock.rules.space -= leftover_bytes_;
    auto const lock = library_.enter();
    for (auto const* const torrent : library_.torrents().queue()) {
        if (!torrent->record.is_seedbox_choice && torrent->is_wanted_running() && !torrent->is_complete()) {
            stock.means.spare -= std::max(torrent->trade.budget - torrent->trade.tally.spent, Credits{});
            stock.means.free_disk -= torrent->left();
        }
    }
    for (auto const& choice : choices_ | std::views::filter(&Choice::is_open)) {
        auto const* const torrent = torrent_of(choice);
        if (torrent == nullptr) {
            continue;
        }
        if (!choice.last_payable) {
            stock.means.spare -= std::max(choice.allowance - choice.spent, Credits{});
            stock.means.free_disk -= choice.space() - choice.bytes_held;
        }
        if (is_out_of_seedbox_reach(*torrent) || choice.fate == Fate::leaving) {
            stock.rules.space -= choice.space();
            continue;
        }
        stock.holdings.push_back(
            {.torrent = choice.torrent,
             .size = choice.space(),
             .listed = at_standard(choice.listed, orders.rules.standard),
             .asking = choice.asking,
             .crowd = without_ourselves(market.crowd(choice.torrent), choice.is_whole),
             .is_whole = choice.is_whole,
             .spent = choice.spent,
             .since_progress = now - choice.progressed,
             .earned_lately = takings_.lately(choice.number, choice.earned, now, orders.rules.trial),
             .since_priced = now - choice.priced,
             .earned_since_priced = choice.earned - choice.earned_when_priced});
    }
    return stock;
}

void Seedbox::drop_and_reprice(p2p::SeedboxPlan const& plan) {
    std::map<TorrentId, Choice const*> open;
    for (auto const& choice : choices_ | std::views::filter(&Choice::is_open)) {
        open[choice.torrent] = &choice;
    }
    std::vector<Choice> changed;
    changed.reserve(plan.drops.size() + plan.prices.size());
    for (auto const& [torrent, reason] : plan.drops) {
        auto& choice = changed.emplace_back(*open.at(torrent));
        choice.fate = Fate::leaving;
        choice.cause = cause_of_drop(reason);
    }
    Library::Selection repriced;
    std::map<std::int64_t, Price> prices;
    auto lock = library_.enter_quietly();
    for (auto const& ask : plan.prices) {
        auto& choice = changed.emplace_back(*open.at(ask.torrent));
        auto* const torrent = torrent_of(choice);
        if (std::exchange(choice.asking, ask.price) != ask.price && torrent != nullptr) {
            repriced.push_back(torrent);
            prices[torrent->id] = ask.price;
        }
        choice.priced = run_time();
        choice.earned_when_priced = choice.earned;
    }
    if (!repriced.empty()) {
        library_.adjust(repriced,
                        [&](Torrent const& torrent, Record& record) { record.money.price = prices.at(torrent.id); });
    }
    lock.unlock();
    if (!changed.empty()) {
        commit(std::move(changed));
        finish_drops();
    }
}

Result<> Seedbox::buy(p2p::SeedboxPlan::Buy const& purchase, catalogue::Listing const& listing, Orders const& orders,
                      MarketView const& market) {
    auto source = parse_magnet(link_to_listing(listing, market.community()));
    if (!source) {
        passed_over_.insert(purchase.torrent);
        return {};
    }
    auto const folder = unused_folder(orders.folder, purchase.torrent);
    QUID_TRY(added, library_.add(std::move(*source), [&](Torrent const&, Record& record) {
        record.is_seedbox_choice = true;
        record.placement.folder = folder;
        record.listed = p2p::ListedTerms{listing.size, listing.price};
        record.money = {.price = purchase.asking,
                        .max_price = at_standard(listing.price, orders.rules.standard),
                        .budget = Credits{}};
        // It takes no place in the user's queues, and the user's limits on seeding are not meant for it.
        record.run = RunChoice::forced;
        record.sequential = false;
        record.limits.ratio_mode = record.limits.idle_mode = record.limits.time_mode = LimitMode::unlimited;
    }));
    auto lock = library_.enter_quietly();
    auto const* const torrent = library_.torrents().find(added.id);
    if (!added.is_new || torrent == nullptr) {
        passed_over_.insert(purchase.torrent);
        return {};
    }
    auto choice = choice_of(*torrent, run_time());
    lock.unlock();
    choice.crowd = market.crowd(purchase.torrent);
    choice.is_thin = purchase.is_thin;
    commit({choice});
    return {};
}

} // namespace quid::node
