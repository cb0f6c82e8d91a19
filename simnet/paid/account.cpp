#include "quid/simnet/paid/account.hpp"

#include "quid/cashlib/ecash/setup.hpp"
#include "quid/cashlib/wallet/store.hpp"

namespace quid::sim {
namespace {

std::int64_t size_without_coins() {
    static auto const bytes = std::ssize(encode(ecash::Setup()));
    return bytes;
}

std::int64_t coins_in(EncodedSetup const& setup) {
    return std::ssize(setup.bytes) == size_without_coins() ? 0
                                                           : std::ssize(or_throw(decode<ecash::Setup>(setup)).coins);
}

} // namespace

Account::Account(Peer& peer, Community& community, std::function<void()> on_change)
    : peer_(peer), world_(peer.world), community_(community), costs_(world_.scenario.costs),
      on_change_(std::move(on_change)), upkeep_(world_.clock, [this] { maintain(); }),
      wealth_{peer.plan.credit, peer.plan.credit} {
    open(wallet::WalletStore::in_memory());
    community.accounts.push_back(this);
    community.is_enrolling = true;
    or_throw(wallet_->join(world_.clock.now(), community.invite(peer.plan.credit)));
    maintain_until_rested();
    community.is_enrolling = false;
    if (community.curious_bank) {
        wake();
    }
}

void Account::open(std::unique_ptr<wallet::WalletStore> store) {
    store_ = store.get();
    auto on_work = [this] {
        if (!community_.is_enrolling) {
            maintain_by(world_.clock.now());
        }
    };
    wallet_ = std::make_unique<wallet::Wallet>(std::move(store), *community_.scheme, static_cast<Link&>(*this),
                                               wallet::Listeners{on_work, on_change_});
}

void Account::reopen() {
    open(std::make_unique<wallet::WalletStore>(std::move(*store_)));
}

void Account::maintain_until_rested() {
    auto const now = world_.clock.now();
    while (wallet_->maintain(now) <= now) {
    }
}

void Account::set_busy(bool is_busy) {
    if (!std::exchange(is_busy_, is_busy) && is_busy) {
        maintain_by(world_.clock.now());
    }
}

// A wallet's calls to its servers block, which virtual time cannot. So the wait for the bank comes before the call, and
// the rest of the time keeps the next call from starting.
void Account::maintain_by(Instant time) {
    upkeep_.ring_by(std::max(time + community_.bank_delay(), upkeep_free_at_));
}

void Account::maintain() {
    auto const now = world_.clock.now();
    if (peer_.is_halted()) {
        return;
    }
    if (now < upkeep_free_at_) {
        return upkeep_.ring_by(upkeep_free_at_);
    }
    errand_ = {};
    auto const next = wallet_->maintain(now);
    world_.totals.member_cpu_ms += errand_.computing;
    upkeep_free_at_ = now + Duration(static_cast<std::int64_t>(errand_.waiting + errand_.computing));
    upkeep_free_at_ = next <= now ? upkeep_free_at_ : std::max(upkeep_free_at_, now + community_.wallet_step());
    // Otherwise a curious bank would hear only from those who trade.
    bool const is_watched = community_.curious_bank && world_.is_running();
    if (next <= now || is_busy_ || is_watched || wealth_.total != wealth_.spendable) {
        maintain_by(next <= now ? now : std::max(next, now + community_.least_pause()));
    }
}

Result<Bytes> Account::ask_bank(std::string const& /*url*/, std::optional<community::TlsPin> const& /*pin*/,
                                ByteView request, wallet::Asker /*asker*/) {
    return community_.ask_bank(peer_, request, serials_read_, errand_);
}

Result<Bytes> Account::read_arbiter_feed(community::Server const& /*arbiter*/, ByteView request) {
    return community_.read_claims(request, errand_);
}

void Account::deposit_all() {
    if (wallet_->balance().undeposited > Credits{}) {
        catch_up();
    }
}

void Account::catch_up() {
    wallet_->refresh();
    maintain_until_rested();
}

Credits Account::close(std::vector<ecash::SerialHash> const& spent) {
    auto credit = wallet_->balance().total;
    for (std::size_t i = 0; may_hold_spent_coins() && i < spent.size(); ++i) {
        if (auto const kept = store_->coin(spent[i])) {
            credit -= kept->shape.denomination;
        }
    }
    peer_.result.credit += credit;
    peer_.result.debt += wallet_->status().debt;
    return credit;
}

void Account::compute(double milliseconds) {
    cost_ += milliseconds;
    world_.totals.member_cpu_ms += milliseconds;
}

double Account::proof_cost(EncodedSetup const& setup, double per_coin) const {
    return static_cast<double>(coins_in(setup)) * (per_coin + costs_.revocation * static_cast<double>(revocations_));
}

std::int64_t Account::wire_size(EncodedSetup const& setup) const {
    constexpr std::int64_t bytes_per_revocation = 200;
    return size_without_coins() +
           coins_in(setup) * (costs_.coin_bytes + bytes_per_revocation * static_cast<std::int64_t>(revocations_));
}

Standing Account::standing() {
    auto standing = wallet_->standing();
    wealth_ = {standing.spendable, standing.spendable};
    for (auto const* const list : {&standing.promised, &standing.undeposited}) {
        for (auto const& [setup, value] : *list) {
            wealth_.total += value;
        }
    }
    revocations_ = standing.revocation_version;
    return standing;
}

tl::expected<OwnSetup, Shortage> Account::make_setup(Instant now, SessionId const& session, TicketBook const& book,
                                                     Credits amount, Memo const& memo, ChangeWish const& change) {
    auto made = wallet_->make_setup(now, session, book, amount, memo, change);
    if (made && amount > Credits{}) {
        auto& totals = world_.totals;
        ++(memo.kind == TradeKind::buy ? totals.purchase_setups : totals.collateral_setups);
        totals.coins += coins_in(made->encoded);
        compute(proof_cost(made->encoded, costs_.make_coin));
        if (community_.curious_bank) {
            community_.curious_bank->confide(peer_.id, or_throw(decode<ecash::Setup>(made->encoded)));
        }
    }
    cost_ += made ? costs_.commit : 0;
    return made;
}

Result<> Account::bind_contract(SetupId const& setup, ContractId const& contract, Instant deadline) {
    // Each side signs, and verifies the other's signature.
    compute(4 * costs_.signature);
    cost_ += costs_.commit;
    return wallet_->bind_contract(setup, contract, deadline);
}

void Account::close_setup(Instant now, SetupId const& setup) {
    cost_ += costs_.commit;
    wallet_->close_setup(now, setup);
}

Result<Endorsements> Account::spend(Instant now, SetupId const& setup) {
    cost_ += costs_.commit;
    auto const stored = store_->setup(setup);
    if (stored && peer_.strategy->reuses_coins()) {
        store_->dissolve(setup);
        return stored->endorsements.value();
    }
    auto endorsements = wallet_->spend(now, setup);
    if (endorsements && !stored->spent) {
        community_.in_transit.emplace(setup, stored->value);
    }
    return endorsements;
}

Result<TicketBook> Account::issue_tickets(TicketBookId const& id, Credits largest, std::uint64_t buyer_version) {
    return wallet_->issue_tickets(id, largest, buyer_version);
}

Result<SetupFacts> Account::check_setup(EncodedSetup const& setup, TicketBookId const& id, TicketBook const& book) {
    compute(proof_cost(setup, costs_.check_coin));
    return wallet_->check_setup(setup, id, book);
}

Result<> Account::receive(Instant now, EncodedSetup const& setup, TicketBookId const& id,
                          std::variant<Endorsements, Award> const& payment, Memo const& memo) {
    cost_ += costs_.commit;
    return wallet_->receive(now, setup, id, payment, memo).map([&] { community_.in_transit.erase(id_of(setup)); });
}

Result<ShownPass> Account::show_pass(Instant now, PassScope scope, Digest const& context, std::optional<Day> day) {
    auto shown = wallet_->show_pass(now, scope, context, day);
    if (shown) {
        compute(costs_.pass);
        community_.bearers.emplace(shown->pseudonym, &peer_);
    }
    return shown;
}

Result<> Account::check_pass(Instant now, ShownPass const& pass, Digest const& context) {
    compute(costs_.pass);
    return wallet_->check_pass(now, pass, context);
}

} // namespace quid::sim
