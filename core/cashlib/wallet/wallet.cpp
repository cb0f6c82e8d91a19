#include "quid/cashlib/wallet/wallet.hpp"

#include "quid/cashlib/wallet/buyer.hpp"
#include "quid/cashlib/wallet/pass_holder.hpp"
#include "quid/cashlib/wallet/seller.hpp"
#include "quid/cashlib/wallet/upkeep.hpp"

namespace quid::wallet {
namespace {

Result<> check_unlocked(WalletStore& store) {
    if (store.seed_keeping().is_locked) {
        return fail("this folder holds an account, and its wallet is locked: run `quid unlock`");
    }
    return {};
}

Result<std::shared_ptr<Credentials const>> member_of(Context& context) {
    if (auto member = context.member()) {
        return member;
    }
    QUID_CHECK(check_unlocked(context.store));
    return fail("this folder has joined no community: run `quid join LINK`");
}

tl::unexpected<Error> another_wallets_phrase() {
    return fail("the phrase is not that of this wallet");
}

} // namespace

struct Wallet::Parts {
    Parts(std::unique_ptr<WalletStore> owned, ecash::Scheme& scheme, Link& link, Listeners listeners, Pace pace)
        : store(std::move(owned)), context(*store, scheme, std::move(listeners)), buyer(context), seller(context),
          passes(context), promises(context), audit(context, link), upkeep(context, link, promises, audit, pace) {}

    std::unique_ptr<WalletStore> store;
    Context context;
    Buyer buyer;
    Seller seller;
    PassHolder passes;
    Promises promises;
    Audit audit;
    Upkeep upkeep;
};

Result<std::unique_ptr<Wallet>> Wallet::open(std::filesystem::path const& file, Link& link, Listeners listeners) {
    QUID_TRY(store, WalletStore::open(file));
    try {
        return std::make_unique<Wallet>(std::move(store), ecash::cl_scheme(), link, std::move(listeners));
    } catch (std::runtime_error const& error) {
        return fail("cannot open the wallet {}: {}", file.string(), error.what());
    }
}

Wallet::Wallet(std::unique_ptr<WalletStore> store, ecash::Scheme& scheme, Link& link, Listeners listeners, Pace pace)
    : parts_(std::make_unique<Parts>(std::move(store), scheme, link, std::move(listeners), pace)) {
    // Their signing keys went with the last process.
    parts_->store->close_all_setups();
}

Wallet::~Wallet() = default;

Result<> Wallet::join(Instant now, community::Invite const& invite, Admitter const& admitter) {
    QUID_CHECK(check_unlocked(*parts_->store));
    return parts_->upkeep.join(now, invite, admitter);
}

Result<Applicant> Wallet::apply(community::Invite const& link) {
    QUID_CHECK(check_unlocked(*parts_->store));
    return parts_->upkeep.apply(link);
}

Result<> Wallet::restore(Instant now, community::Invite const& link, std::string_view phrase) {
    QUID_CHECK(check_unlocked(*parts_->store));
    return parts_->upkeep.restore(now, link, phrase);
}

Result<> Wallet::take_over() {
    QUID_CHECK(check_unlocked(*parts_->store));
    return parts_->upkeep.take_over();
}

Result<std::string> Wallet::begin_move(Instant now) {
    QUID_CHECK(member_of(parts_->context));
    return parts_->upkeep.begin_move(now).map(to_phrase);
}

Result<community::Invite> Wallet::link_machine(Instant now) {
    QUID_CHECK(member_of(parts_->context));
    return parts_->upkeep.link_machine(now);
}

Result<> Wallet::unlink_machine(Instant now, bank::MachineNumber number) {
    QUID_CHECK(member_of(parts_->context));
    return parts_->upkeep.unlink_machine(now, number);
}

void Wallet::name_machine(std::string name) {
    parts_->context.live()->machine_name = std::move(name);
}

std::vector<MachineStatus> Wallet::machines() {
    auto const own = balance();
    auto const number = parts_->store->machine();
    auto const live = parts_->context.live();
    if (live->is_removed) {
        return {};
    }
    auto machines = live->other_machines;
    machines.push_back({.number = number,
                        .name = live->machine_name,
                        .coins = own.coins + own.promised,
                        .last_seen = live->has_visited ? std::optional(live->visited_at) : std::nullopt});
    std::ranges::sort(machines, {}, &MachineStatus::number);
    return machines;
}

Result<GiftNumber> Wallet::begin_gift(Instant now, Credits amount, bool is_invite) {
    QUID_CHECK(member_of(parts_->context));
    return parts_->upkeep.begin_gift(now, amount, is_invite);
}

std::vector<GiftStatus> Wallet::gifts() {
    std::vector<GiftStatus> gifts;
    auto const community = community_link();
    for (auto const& stored : community ? parts_->store->gifts() : std::vector<StoredGift>()) {
        if (!stored.is_ours()) {
            continue;
        }
        auto& gift = gifts.emplace_back(static_cast<GiftStatus const&>(stored));
        if (gift.state == GiftState::open) {
            gift.link = {community->bank_url, community->community, stored.code, community::LinkKind::gift};
        }
    }
    return gifts;
}

std::optional<Shortage> Wallet::gift_shortage() {
    return parts_->context.live()->gift_shortage;
}

Result<> Wallet::look_up_gifts() {
    QUID_CHECK(member_of(parts_->context));
    return parts_->upkeep.look_up_gifts();
}

Result<Credits> Wallet::receive_gift(Instant now, community::Invite const& link) {
    QUID_CHECK(member_of(parts_->context));
    return parts_->upkeep.receive_gift(now, link);
}

Result<Credits> Wallet::take_back_gift(Instant now, GiftNumber number) {
    QUID_CHECK(member_of(parts_->context));
    return parts_->upkeep.take_back_gift(now, number);
}

bool Wallet::is_shut_out() {
    return parts_->context.live()->is_shut_out();
}

Instant Wallet::maintain(Instant now) {
    return parts_->upkeep.maintain(now);
}

void Wallet::refresh() {
    parts_->context.live()->wants_refresh = true;
    parts_->context.has_work();
}

void Wallet::hear_of_news(Publisher publisher, bool will_be_told) {
    {
        auto const live = parts_->context.live();
        (publisher == Publisher::bank ? live->wants_news : live->wants_claims) = true;
        (publisher == Publisher::bank ? live->bank_tells : live->arbiter_tells) = will_be_told;
    }
    parts_->context.has_work();
}

void Wallet::audit(Instant now, AuditEffort effort, ledger::Progress const& progress) {
    parts_->audit.run(now, effort, progress);
}

LedgerReport Wallet::ledger_report(Instant now, ReportDetail detail) {
    return parts_->audit.report(now, detail);
}

void Wallet::compare_ledger(Signed<ledger::Head> const& head) {
    parts_->audit.compare(head);
}

std::optional<community::Parameters> Wallet::parameters() {
    if (auto const member = parts_->context.member()) {
        return member->charter.current();
    }
    auto const stored = parts_->store->seed_keeping().chosen != SeedPlace::store
                            ? parts_->store->parameters()
                            : std::vector<Signed<community::Parameters>>();
    return stored.empty() ? std::nullopt : std::optional(stored.back().value);
}

Result<std::string> Wallet::recovery_phrase() {
    QUID_TRY(member, member_of(parts_->context));
    return to_phrase(member->seed);
}

std::optional<std::string> Wallet::next_phrase() {
    auto const next = parts_->context.member() ? parts_->store->other_seed(SeedRole::next) : std::nullopt;
    return next ? std::optional(to_phrase(*next)) : std::nullopt;
}

SeedKeeping Wallet::seed_keeping() {
    return parts_->store->seed_keeping();
}

Result<> Wallet::unlock(std::string_view phrase) {
    QUID_TRY(seed, parse_phrase(phrase));
    auto& store = *parts_->store;
    // Within the store's lock, so that nobody finds the wallet unlocked and yet no member.
    QUID_CHECK(store.read([&]() -> Result<> {
        if (!store.seed_keeping().is_locked) {
            QUID_TRY(member, member_of(parts_->context));
            return equal_secrets(member->seed, seed) ? Result<>() : another_wallets_phrase();
        }
        if (!store.unlock(seed)) {
            return another_wallets_phrase();
        }
        parts_->context.load_member();
        return {};
    }));
    if (store.seed_keeping().has_traces) {
        // A full disk must not keep the wallet locked, and `seed_keeping` tells of a failure.
        std::ignore = attempt([&] { return Result<bool>(store.erase_traces()); });
    }
    parts_->context.has_work();
    parts_->context.changed();
    return {};
}

Result<> Wallet::keep_seed_in(SeedPlace place, SeedEntry const& entry, std::string_view phrase) {
    QUID_CHECK(member_of(parts_->context));
    QUID_TRY(seed, parse_phrase(phrase));
    auto& store = *parts_->store;
    QUID_CHECK(store.transact([&]() -> Result<> {
        if (!equal_secrets(store.seed().value(), seed)) {
            return another_wallets_phrase();
        }
        store.keep_seed_in(place, entry);
        return {};
    }));
    if (place != SeedPlace::store && !store.erase_traces()) {
        return fail_for_now("another program is reading the wallet's file, which keeps a trace of the phrase in it: "
                            "close that program, and do this again");
    }
    return {};
}

Result<community::Invite> Wallet::community_link() {
    QUID_TRY(member, member_of(parts_->context));
    return community::Invite{member->charter.current().bank.url, member->charter.id(), std::nullopt};
}

Balance Wallet::balance() {
    return parts_->store->read([&store = *parts_->store] {
        auto const turnover = store.turnover();
        Balance balance{.account = store.books().account.balance,
                        .coins = store.value_in(CoinState::free) + store.value_in(CoinState::to_return) +
                                 store.value_in(CoinState::return_sent),
                        .promised = store.value_in(CoinState::promised),
                        .spent = turnover.spent,
                        .earned = turnover.earned};
        for (auto const& [setup, value] : store.undeposited()) {
            balance.undeposited += value;
        }
        balance.total = balance.account + balance.coins + balance.promised + balance.undeposited;
        return balance;
    });
}

AccountStatus Wallet::status() {
    auto status = parts_->store->read([&store = *parts_->store] {
        auto const books = store.books();
        auto const returning = store.coins_to_return(1);
        return AccountStatus{.number = static_cast<std::uint32_t>(books.account.number),
                             .frozen = books.account.frozen,
                             .machine = store.machine(),
                             .debt = books.account.debt,
                             .held = books.account.held,
                             .held_until = books.account.held_until,
                             .recovering = books.next_withdrawal < books.account.next_withdrawal ||
                                           (!returning.empty() && returning.front().suspect)};
    });
    auto const live = parts_->context.live();
    status.bank_problem = live->bank_problem.empty() && !live->is_shut_out() ? live->pass_problem : live->bank_problem;
    if (status.bank_problem.empty() && live->dates_conflict) {
        status.bank_problem =
            "the bank gives sellers later dates than it gives this account, which therefore cannot pay";
    }
    status.has_visited = live->has_visited;
    status.closed = live->leeway.is_closed;
    status.removed = live->is_removed;
    status.elsewhere = live->is_removed ? Credits{} : live->coins_elsewhere();
    status.invite_terms = live->leeway.invite_terms;
    status.superseded = live->is_superseded && !live->is_removed;
    status.moving = live->is_moving;
    status.kept = live->kept;
    status.withdrawals_fail = live->withdrawals_fail;
    if (live->has_visited) {
        status.key_is_exhausted =
            live->leeway.is_exhausted(ecash::id_of(live->member->charter.current().bank_keys.back()));
        status.is_over_quota = live->leeway.coins_today < bank::quota_for({});
    }
    status.pass_refusal = live->pass_refusal;
    status.arbiter_problem = live->arbiter_problem;
    return status;
}

std::vector<Promise> Wallet::promises() {
    std::vector<Promise> promises;
    for (auto const& setup : parts_->store->promised_setups()) {
        promises.push_back({setup.id, setup.value, setup.memo, setup.open, setup.ends});
    }
    return promises;
}

std::vector<HistoryLine> Wallet::history(std::int64_t after, std::size_t limit) {
    return parts_->store->history(after, limit);
}

std::map<TorrentId, Turnover> Wallet::turnover_by_torrent() {
    return parts_->store->turnover_by_torrent();
}

std::map<std::chrono::sys_days, Turnover> Wallet::turnover_by_day(Duration utc_offset) {
    return parts_->store->turnover_by_day(utc_offset);
}

Standing Wallet::standing() {
    auto standing = parts_->store->read([this, &store = *parts_->store] {
        auto const books = store.books();
        Standing found{.spendable = books.available() + store.value_in(CoinState::free) + store.value_in_change(),
                       .undeposited = store.undeposited()};
        found.coins = parts_->buyer.coins_at_hand();
        found.promised = store.promised_values();
        found.promises_end = store.first_end_of_promises();
        if (books.account.held > Credits{}) {
            found.account_held_until = books.account.held_until;
        }
        return found;
    });
    standing.revocation_version = parts_->context.revocations.position().length;
    auto const live = parts_->context.live();
    standing.double_spent.insert(live->double_spent.begin(), live->double_spent.end());
    standing.short_paid.insert(live->short_paid.begin(), live->short_paid.end());
    standing.elsewhere = live->coins_elsewhere();
    standing.bank_reachable = live->bank_reachable;
    standing.parameters_version = live->member ? live->member->charter.version() : 0;
    standing.ledger_head = live->ledger_head;
    standing.limit_ends = live->limit_ends;
    standing.pass_day = live->pass_day;
    standing.clock_is_wrong = live->clock.is_wrong();
    if (live->claims_as_of != Instant()) {
        standing.arbiter_date = live->claims_as_of;
    }
    return standing;
}

ClaimNews Wallet::claim_news(ContractId const& contract) {
    // The date is read first, because it is set after the claims that it covers are stored.
    auto const as_of = parts_->context.live()->claims_as_of;
    return {parts_->store->claim(contract), as_of};
}

tl::expected<OwnSetup, Shortage> Wallet::make_setup(Instant now, SessionId const& session, TicketBook const& book,
                                                    Credits amount, Memo const& memo, ChangeWish const& change) {
    return parts_->buyer.make_setup(now, session, book, amount, memo, change);
}

Result<> Wallet::bind_contract(SetupId const& setup, ContractId const& contract, Instant deadline) {
    return parts_->promises.bind_contract(setup, contract, deadline);
}

void Wallet::close_setup(Instant now, SetupId const& setup) {
    parts_->promises.close(now, setup);
}

Result<Endorsements> Wallet::spend(Instant now, SetupId const& setup) {
    return parts_->promises.spend(now, setup);
}

Result<TicketBook> Wallet::issue_tickets(TicketBookId const& id, Credits largest, std::uint64_t buyer_version) {
    return parts_->seller.issue_tickets(id, largest, buyer_version);
}

Result<SetupFacts> Wallet::check_setup(EncodedSetup const& setup, TicketBookId const& id, TicketBook const& book) {
    return parts_->seller.check_setup(setup, id, book);
}

Result<> Wallet::check_escrows(EncodedSetup const& setup, Escrows const& escrows) {
    return parts_->seller.check_escrows(setup, escrows);
}

bool Wallet::was_paid(TicketBookId const& id) {
    return parts_->store->setup_paid_for(id).has_value();
}

Result<ShownPass> Wallet::show_pass(Instant now, PassScope scope, Digest const& context, std::optional<Day> day) {
    return parts_->passes.show(now, scope, context, day);
}

Result<> Wallet::check_pass(Instant now, ShownPass const& pass, Digest const& context) {
    return parts_->passes.check(now, pass, context);
}

Result<> Wallet::receive(Instant now, EncodedSetup const& setup, TicketBookId const& id,
                         std::variant<Endorsements, Award> const& payment, Memo const& memo) {
    return parts_->seller.receive(now, setup, id, payment, memo);
}

} // namespace quid::wallet
