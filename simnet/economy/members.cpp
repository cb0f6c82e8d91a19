#include "quid/simnet/economy/members.hpp"

namespace quid::sim::economy {
namespace {

constexpr Duration publisher_stays = std::chrono::days(1);
constexpr Duration request_counts_for = std::chrono::days(30);
constexpr Duration rent_period = std::chrono::days(30);

} // namespace

Members::Members(EconomyPlan const& plan, People const& people, Market& market)
    : plan_(plan), people_(people), market_(market), sessions_(people.members.size()),
      stays_until_(people.members.size()) {
    auto const& members = plan.members;
    market.traders.assign(
        members.count,
        {.upload = members.upload, .download = members.download, .price_sensitivity = members.price_sensitivity});
    for (std::size_t member = 0; member < members.count; ++member) {
        market.grant(member, members.grant);
        begin_session(member);
    }
    for (auto const& release : people.releases) {
        market.clock.after(release.time, [this, &release] { publish(release); });
    }
    for (auto const& want : people.wants) {
        market.clock.after(want.time, [this, &want] { download(want); });
    }
}

void Members::share_out(Credits sum) {
    auto const members = static_cast<std::int64_t>(plan_.members.count);
    for (std::int64_t member = 0; member < members; ++member) {
        market_.grant(member, Credits{count(sum) / members});
    }
    for (auto left = count(sum) % members; left > 0; --left) {
        market_.grant(next_in_turn_++ % plan_.members.count, Credits{1});
    }
}

void Members::begin_session(std::size_t member) {
    auto const session = sessions_[member]++;
    auto const& person = people_.members[member];
    auto& clock = market_.clock;
    market_.set_online(member, clock.now() < stays_until_[member] || person.is_online_in(session, plan_.members));
    clock.after(session == 0 ? person.first_session : plan_.members.session, [this, member] { begin_session(member); });
}

void Members::publish(Release const& release) {
    stays_until_[release.publisher] = market_.clock.now() + publisher_stays;
    market_.set_online(release.publisher, true);
    market_.publish(release.publisher, release.size);
    review_after(std::max(release.kept_for, publisher_stays), release.publisher, market_.entries.size() - 1);
}

void Members::download(Want const& want) {
    note(want, &Demand::wanted);
    market_.want(want.member, want.torrent, Price::standard, [this, &want] {
        note(want, &Demand::served);
        review_after(want.kept_for, want.member, want.torrent);
    });
    market_.clock.after(plan_.members.patience, [this, &want] { give_up(want); });
}

void Members::give_up(Want const& want) {
    auto const& buyer = market_.traders[want.member];
    auto const found = buyer.holdings.find(want.torrent);
    if (found == buyer.holdings.end() || found->second.stage != Holding::Stage::waiting) {
        return;
    }
    market_.remove(want.member, want.torrent);
    auto& entry = market_.entries[want.torrent];
    if (entry.crowd.seeders > 0 && buyer.credit < cost_of(entry.size, Price::standard)) {
        note(want, &Demand::unaffordable);
    }
    if (entry.crowd.seeders == 0 && want.would_request) {
        ++entry.crowd.wishes;
        market_.clock.after(request_counts_for, [this, &want] { --market_.entries[want.torrent].crowd.wishes; });
    }
}

void Members::review_after(Duration delay, std::size_t member, std::size_t torrent) {
    market_.clock.after(delay, [this, member, torrent] {
        if (is_worth_keeping(member, torrent)) {
            review_after(plan_.members.looks_back, member, torrent);
        } else {
            market_.remove(member, torrent);
        }
    });
}

bool Members::is_worth_keeping(std::size_t member, std::size_t torrent) const {
    auto const& person = people_.members[member];
    auto const& trader = market_.traders[member];
    if (person.minds_credit && trader.credit < plan_.members.credit_target) {
        return true;
    }
    auto const span = plan_.members.looks_back;
    auto const income =
        static_cast<double>(count(trader.holdings.at(torrent).income.after(market_.clock.now() - span)));
    auto const gibibytes = static_cast<double>(market_.entries[torrent].size) / gibibyte;
    return person.rent && income > *person.rent * gibibytes * (std::chrono::duration<double>(span) / rent_period);
}

void Members::note(Want const& want, std::int64_t Demand::* outcome) {
    if (want.time >= plan_.warm_up) {
        ++(all.*outcome);
        for_old.*outcome += want.time - people_.releases[want.torrent].time >= plan_.catalogue.old_after ? 1 : 0;
    }
}

} // namespace quid::sim::economy
