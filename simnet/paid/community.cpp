#include "quid/simnet/paid/community.hpp"

#include "quid/cashlib/arbiter/store.hpp"
#include "quid/cashlib/bank/parameters_source.hpp"
#include "quid/cashlib/bank/store.hpp"
#include "quid/cashlib/community/revocation.hpp"
#include "quid/cashlib/ecash/escrow_keeper.hpp"
#include "quid/model/model_scheme.hpp"
#include "quid/simnet/paid/account.hpp"

namespace quid::sim {
namespace {

/// With its length, in a page of the feed.
std::int64_t serial_entry_bytes() {
    static auto const bytes = std::ssize(encode(community::SerialEntry())) + 4;
    return bytes;
}

} // namespace

Community::Community(World& world)
    : scheme(make_model_scheme(world.dice.next(), primitives)),
      notary(std::make_shared<ModelledNotary>(world.dice.fork(), primitives)), world_(world),
      costs_(world.scenario.costs) {
    auto const secrets = community::ArbiterSecrets::generate(*scheme);
    auto store = bank::BankStore::in_memory();
    auto& books = *store;
    bank::Settings settings{{"https://bank.invalid", {}},
                            secrets.describe({"https://arbiter.invalid", {}}, *scheme),
                            world.scenario.community.windows};
    if (auto const& curious = world.scenario.curious_bank) {
        settings.schedule.key_lifetime = curious->rotate_at;
        curious_bank.emplace(world, ecash::id_of(model_bank_key().key));
        world.during_run(curious->rotate_at, [this] {
            bank_->rotate_key(world_.clock.now(), model_bank_key(1));
            curious_bank->see_rotation();
        });
    }
    bank_ = or_throw(bank::Bank::create(world.clock.now(), std::move(store), *scheme, settings, model_bank_key()));
    bank_feed_key_ = books.signing_keys()->feed;
    arbiter_ = std::make_unique<arbiter::Arbiter>(arbiter::in_memory_store(), secrets,
                                                  ecash::make_escrow_keeper(secrets.escrow, *scheme),
                                                  bank::parameters_source(*bank_), *scheme, notary);
}

community::Invite Community::invite(Credits grant) {
    return or_throw(bank_->invite(world_.clock.now(), grant));
}

bool Community::is_down(Service service) const {
    auto const now = world_.clock.elapsed();
    return !is_enrolling && std::ranges::any_of(world_.scenario.outages, [&](Outage const& outage) {
        return outage.service == service && outage.from <= now && now < outage.until;
    });
}

Instant Community::arbiter_time() const {
    auto const now = world_.clock.elapsed();
    Duration lost{};
    Duration counted_until{};
    for (auto const& outage : world_.scenario.outages) {
        if (outage.service == Service::arbiter && outage.from < now && outage.until > counted_until) {
            auto const from = std::max(outage.from, counted_until);
            counted_until = std::min(outage.until, now);
            lost += counted_until - from;
        }
    }
    return world_.clock.now() - lost;
}

Duration Community::bank_delay() const {
    auto const backlog = Duration(static_cast<std::int64_t>(bank_busy_until_)) - world_.clock.elapsed();
    return 2 * world_.scenario.network.latency + std::max(backlog, Duration());
}

Result<Bytes> Community::ask_bank(Peer const& asker, ByteView request, std::int64_t& serials_read, Errand& errand) {
    if (is_down(Service::bank)) {
        return fail_for_now("the bank is down");
    }
    auto const now = world_.clock.now();
    auto const asked = or_throw(decode<bank::Request>(request));
    Bytes reply;
    if (auto const* const feed = std::get_if<community::FeedRequest>(&asked);
        feed != nullptr && feed->name == community::FeedName::serials) {
        // This feed only tells a wallet that it is an old copy, which none is here. Every member reads every entry, so
        // it is bulk data: counted and not sent.
        community::FeedPage const nothing_new{
            {}, primitives.sign(bank_feed_key_, community::FeedHead{feed->name, {}, now})};
        reply = encode(bank::Reply(nothing_new));
        auto const entries = serials_listed_ - std::exchange(serials_read, serials_listed_);
        world_.totals.server_bytes += is_enrolling ? 0 : entries * serial_entry_bytes();
    } else {
        reply = bank_->answer(now, request);
    }
    if (curious_bank && world_.is_running()) {
        curious_bank->see(asker.id, asked, reply);
    }
    if (!is_enrolling) {
        charge_for(asked, request.size() + reply.size(), errand);
    }
    return reply;
}

void Community::charge_for(bank::Request const& request, std::size_t bytes, Errand& errand) {
    auto& totals = world_.totals;
    double work = costs_.signature;
    std::int64_t coins = 0;
    errand.computing += costs_.signature;
    if (auto const* const from_member = std::get_if<Signed<bank::MemberRequest>>(&request)) {
        auto const& order = from_member->value.order;
        if (std::holds_alternative<bank::Withdrawal>(order)) {
            ++totals.withdrawals;
            work += costs_.sign_purse;
            errand.computing += costs_.request_purse;
            totals.server_bytes += costs_.coin_bytes;
        } else if (std::holds_alternative<bank::PassOrder>(order)) {
            work += costs_.sign_purse;
            errand.computing += costs_.request_purse;
            totals.server_bytes += costs_.pass_bytes;
        } else if (auto const* const deposit = std::get_if<bank::Deposit>(&order)) {
            coins = std::ssize(deposit->payments);
        } else if (auto const* const returned = std::get_if<bank::Return>(&order)) {
            coins = std::ssize(returned->coins);
            errand.computing += costs_.make_coin * static_cast<double>(coins);
        }
    }
    work += costs_.deposit_coin * static_cast<double>(coins);
    serials_listed_ += coins;
    ++totals.bank_requests;
    totals.bank_cpu_ms += work;
    totals.server_bytes += coins > 0 ? coins * costs_.coin_bytes : static_cast<std::int64_t>(bytes);
    errand.waiting += work + static_cast<double>(2 * world_.scenario.network.latency.count());
    bank_busy_until_ = std::max(bank_busy_until_, static_cast<double>(world_.clock.elapsed().count())) +
                       work / static_cast<double>(world_.scenario.community.bank_cores);
}

Result<Bytes> Community::read_claims(ByteView request, Errand& errand) {
    if (is_down(Service::arbiter)) {
        return fail_for_now("the arbiter is down");
    }
    auto reply = encode(arbiter_->feed(arbiter_time(), or_throw(decode<community::FeedRequest>(request)).from));
    if (!is_enrolling) {
        ++world_.totals.arbiter_feed_reads;
        world_.totals.server_bytes += std::ssize(request) + std::ssize(reply);
        errand.computing += costs_.signature;
        errand.waiting += static_cast<double>(2 * world_.scenario.network.latency.count());
    }
    return reply;
}

Result<DisputeAnswer> Community::ask_arbiter(DisputeRequest const& request, Errand& errand) {
    errand.waiting += static_cast<double>(2 * world_.scenario.network.latency.count());
    if (is_down(Service::arbiter)) {
        return fail_for_now("the arbiter is down");
    }
    ++world_.totals.dispute_requests;
    if (auto const* const evidence = std::get_if<Evidence>(&request)) {
        world_.totals.server_bytes += evidence->header.value.piece.length;
    } else if (std::holds_alternative<Signed<Resolve>>(request) || std::holds_alternative<Signed<MakeClaim>>(request)) {
        world_.totals.server_bytes += costs_.pass_bytes + costs_.coin_bytes;
    }
    return arbiter_->answer(arbiter_time(), request);
}

Duration Community::least_pause() const {
    auto const& windows = world_.scenario.community.windows;
    return world_.is_running() || world_.clock.now() < world_.ended() + time_to_come_free
               ? Duration()
               : std::min(windows.claim, windows.complaint) / 8;
}

std::vector<ecash::SerialHash> Community::listed_serials() const {
    std::vector<ecash::SerialHash> serials;
    for (bool is_complete = false; !is_complete;) {
        bank::Request const request = community::FeedRequest{community::FeedName::serials, serials.size()};
        auto const reply = or_throw(decode<bank::Reply>(bank_->answer(world_.clock.now(), encode(request))));
        auto const& page = std::get<community::FeedPage>(reply);
        for (auto const& entry : page.entries) {
            serials.push_back(or_throw(decode<community::SerialEntry>(entry)).serial);
        }
        is_complete = page.head.value.complete_at.has_value();
    }
    return serials;
}

MoneyAudit Community::wind_up() {
    auto& clock = world_.clock;
    while (clock.step(world_.ended() + time_to_come_free)) {
    }
    Credits spendable{};
    for (auto* const account : accounts) {
        spendable += account->spendable();
    }
    auto all_up = clock.now();
    for (auto const& outage : world_.scenario.outages) {
        all_up = std::max(all_up, Clock::start + outage.until);
    }
    auto const& windows = world_.scenario.community.windows;
    while (clock.step(all_up + std::chrono::minutes(10) + 2 * windows.claim + 3 * windows.complaint)) {
    }
    // In two passes, since one member's last deposit can be charged to another.
    std::ranges::for_each(accounts, &Account::deposit_all);
    std::ranges::for_each(accounts, &Account::catch_up);

    auto const books = bank_->audit();
    MoneyAudit audit{.granted = books.granted,
                     .balances = books.balances,
                     .outstanding = books.outstanding,
                     .on_hold = std::max(books.granted - spendable, Credits{}),
                     .deposits = books.deposits,
                     .double_spends = books.double_spends,
                     .claims = arbiter_->claims()};
    auto const spent = std::ranges::any_of(accounts, &Account::may_hold_spent_coins) ? listed_serials()
                                                                                     : std::vector<ecash::SerialHash>();
    for (auto* const account : accounts) {
        audit.held += account->close(spent);
    }
    for (auto const& [setup, value] : in_transit) {
        audit.stranded += value;
    }
    return audit;
}

} // namespace quid::sim
