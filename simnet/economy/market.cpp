#include "quid/simnet/economy/market.hpp"

#include <cmath>
#include <cstring>
#include <numeric>

namespace quid::sim::economy {

std::vector<double> shares_of(std::span<Seller const> sellers, std::int64_t download, double price_sensitivity) {
    std::vector<std::size_t> slowest_first(sellers.size());
    std::iota(slowest_first.begin(), slowest_first.end(), 0);
    std::ranges::sort(slowest_first, {}, [&](std::size_t index) { return std::pair(sellers[index].upload, index); });
    std::vector<double> shares(sellers.size());
    auto unused = static_cast<double>(download);
    double sum = 0;
    for (auto left = sellers.size(); auto const index : slowest_first) {
        auto const rate = std::min(static_cast<double>(sellers[index].upload), unused / static_cast<double>(left--));
        auto const price = static_cast<double>(std::max<std::int64_t>(count(sellers[index].price), 1));
        unused -= rate;
        shares[index] = rate * std::pow(price, -price_sensitivity);
        sum += shares[index];
    }
    for (auto& share : shares) {
        share /= sum;
    }
    return shares;
}

std::size_t Market::position_of(TorrentId const& id) {
    std::size_t position = 0;
    std::memcpy(&position, id.bytes.data(), sizeof position);
    return position;
}

void Market::grant(std::size_t trader, Credits amount) {
    granted_ += amount;
    traders[trader].credit += amount;
}

void Market::reward(std::size_t trader, std::size_t torrent, Credits amount) {
    granted_ += amount;
    earn(trader, torrent, amount);
}

void Market::earn(std::size_t trader, std::size_t torrent, Credits amount) {
    auto& seller = traders[trader];
    seller.credit += amount;
    seller.earned += amount;
    seller.holdings.at(torrent).income.add(clock.now(), amount);
}

void Market::publish(std::size_t trader, std::int64_t size) {
    auto const torrent = entries.size();
    Entry entry{.size = size, .published = clock.now(), .keepers = {trader}};
    std::memcpy(entry.id.bytes.data(), &torrent, sizeof torrent);
    entry.crowd.seeders = traders[trader].is_online ? 1 : 0;
    entries.push_back(std::move(entry));
    traders[trader].holdings[torrent] = {.stage = Holding::Stage::whole, .since = clock.now()};
    on_news();
}

void Market::want(std::size_t trader, std::size_t torrent, Price asking, Clock::Event when_whole) {
    traders[trader].holdings[torrent] = {.since = clock.now(), .asking = asking, .when_whole = std::move(when_whole)};
    entries[torrent].crowd.wanting += traders[trader].shows_demand ? 1 : 0;
    if (!try_to_buy(trader, torrent)) {
        waiting_.emplace_back(trader, torrent);
    }
    on_news();
}

void Market::retry_waiting() {
    for (auto const& [trader, torrent] : std::exchange(waiting_, {})) {
        if (!try_to_buy(trader, torrent)) {
            waiting_.emplace_back(trader, torrent);
        }
    }
}

bool Market::try_to_buy(std::size_t trader, std::size_t torrent) {
    auto& buyer = traders[trader];
    auto const size = entries[torrent].size;
    if (entries[torrent].crowd.seeders == 0 || buyer.credit < cost_of(size, Price::standard)) {
        return false;
    }
    std::vector<std::size_t> chosen;
    std::vector<Seller> sellers;
    std::int64_t supply = 0;
    for (auto const seeder : seeders_of(torrent)) {
        if (auto const price = traders[seeder].holdings.at(torrent).asking; price <= Price::standard) {
            chosen.push_back(seeder);
            sellers.push_back({traders[seeder].upload, price});
            supply += traders[seeder].upload;
        }
    }
    // The running total is rounded, as between real peers, so that many sellers cost no more than one.
    std::vector<Credits> totals;
    totals.reserve(sellers.size());
    double exact = 0;
    for (auto const share : shares_of(sellers, buyer.download, buyer.price_sensitivity)) {
        exact += share * static_cast<double>(count(cost_of(size, sellers[totals.size()].price)));
        totals.push_back(Credits{std::llround(exact)});
    }
    if (totals.empty()) {
        return false;
    }
    buyer.credit -= totals.back();
    buyer.spending.add(clock.now(), totals.back());
    for (std::size_t index = 0; index < chosen.size(); ++index) {
        earn(chosen[index], torrent, totals[index] - (index == 0 ? Credits{} : totals[index - 1]));
    }
    auto& holding = buyer.holdings.at(torrent);
    holding.stage = Holding::Stage::fetching;
    holding.spent = totals.back();
    holding.since = clock.now() + Duration(size * 1000 / std::min(supply, buyer.download));
    clock.at(holding.since, [this, trader, torrent] { finish(trader, torrent); });
    return true;
}

void Market::finish(std::size_t trader, std::size_t torrent) {
    auto& holdings = traders[trader].holdings;
    auto const found = holdings.find(torrent);
    if (found == holdings.end() || found->second.stage != Holding::Stage::fetching ||
        found->second.since != clock.now()) {
        return; // it was removed on the way
    }
    auto& entry = entries[torrent];
    found->second.stage = Holding::Stage::whole;
    entry.keepers.insert(trader);
    entry.crowd.wanting -= traders[trader].shows_demand ? 1 : 0;
    entry.crowd.seeders += traders[trader].is_online ? 1 : 0;
    std::exchange(found->second.when_whole, {})();
    on_news();
}

void Market::remove(std::size_t trader, std::size_t torrent) {
    auto& entry = entries[torrent];
    traders[trader].holdings.erase(torrent);
    if (entry.keepers.erase(trader) > 0) {
        entry.crowd.seeders -= traders[trader].is_online ? 1 : 0;
        return;
    }
    entry.crowd.wanting -= traders[trader].shows_demand ? 1 : 0;
    std::erase(waiting_, std::pair(trader, torrent));
    on_news();
}

void Market::set_online(std::size_t trader, bool is_online) {
    if (std::exchange(traders[trader].is_online, is_online) == is_online) {
        return;
    }
    for (auto const& [torrent, holding] : traders[trader].holdings) {
        if (holding.stage == Holding::Stage::whole) {
            entries[torrent].crowd.seeders += is_online ? 1 : -1;
        }
    }
}

std::vector<std::size_t> Market::seeders_of(std::size_t torrent) const {
    std::vector<std::size_t> seeders;
    std::ranges::copy_if(entries[torrent].keepers, std::back_inserter(seeders),
                         [&](std::size_t keeper) { return traders[keeper].is_online; });
    return seeders;
}

Credits Market::held() const {
    return std::accumulate(traders.begin(), traders.end(), Credits{},
                           [](Credits sum, Trader const& trader) { return sum + trader.credit; });
}

Result<> Market::check() const {
    if (held() != granted_) {
        return fail("credit was not conserved: {} was granted, and {} is held", granted_, held());
    }
    std::vector<p2p::Crowd> crowds(entries.size());
    for (auto const& trader : traders) {
        if (trader.credit < Credits{}) {
            return fail("a trader has spent credit that it did not have");
        }
        for (auto const& [torrent, holding] : trader.holdings) {
            bool const is_whole = holding.stage == Holding::Stage::whole;
            crowds[torrent].seeders += is_whole && trader.is_online ? 1 : 0;
            crowds[torrent].wanting += !is_whole && trader.shows_demand ? 1 : 0;
        }
    }
    bool const counts_agree = std::ranges::equal(entries, crowds, [](Entry const& entry, p2p::Crowd const& crowd) {
        return entry.crowd.seeders == crowd.seeders && entry.crowd.wanting == crowd.wanting;
    });
    return counts_agree ? Result<>() : fail("the counts of seeders and downloaders differ from what traders hold");
}

} // namespace quid::sim::economy
