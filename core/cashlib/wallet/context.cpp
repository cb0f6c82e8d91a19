#include "quid/cashlib/wallet/context.hpp"

namespace quid::wallet {

Credentials::Credentials(Seed const& wallet_seed, community::Charter community, ecash::Scheme& scheme,
                         std::optional<Linkage> const& linkage)
    : primitives(scheme.primitives()), seed(wallet_seed), charter(std::move(community)),
      machine(linkage ? linkage->machine : bank::MachineNumber::first),
      secret(linkage ? linkage->secret : primitives.derive<ecash::AccountSecret>(seed, "quid account", charter.id())),
      account(scheme.account_key(secret)),
      request_key(primitives.derive<SigningKey>(seed, "quid request key", charter.id())) {}

Credentials Credentials::of_machine(bank::MachineNumber other, ecash::Scheme& scheme) const {
    return {primitives.derive<Seed>(seed, "quid machine seed", charter.id(), other), charter, scheme,
            Linkage{other, secret}};
}

std::vector<ecash::KeyId> Credentials::listed_keys() const {
    auto const keys = charter.keys_up_to(charter.version());
    return {keys.end() - std::min(std::ssize(keys), std::ssize(charter.current().bank_keys)), keys.end()};
}

ecash::PurseSecret Credentials::purse_secret(bank::Withdrawal const& withdrawal) const {
    return primitives.derive<ecash::PurseSecret>(seed, "quid purse", charter.id(), withdrawal.number, withdrawal.shape,
                                                 withdrawal.salt);
}

ecash::TicketNonce Credentials::ticket_nonce(TicketBookId const& book, std::size_t index) const {
    return primitives.derive<ecash::TicketNonce>(seed, "quid ticket nonce", charter.id(), book,
                                                 static_cast<std::uint32_t>(index));
}

ecash::Ticket Credentials::ticket(TicketBookId const& book, std::size_t index) const {
    return ecash::ticket_for(account, ticket_nonce(book, index));
}

std::optional<ecash::TicketNonce> Credentials::nonce_of(ecash::Ticket const& given, TicketBookId const& book,
                                                        std::size_t index) const {
    if (auto const nonce = ticket_nonce(book, index); ecash::ticket_for(account, nonce) == given) {
        return nonce;
    }
    return former ? former->nonce_of(given, book, index) : std::nullopt;
}

bool Credentials::owns(ecash::AccountKey const& key) const {
    return key == account || std::ranges::count(lineage.moves, key, &bank::PastMove::former) > 0;
}

Instant Credentials::time_to_change_coins() const {
    Changeover const changeover(charter);
    auto const draw = primitives.derive<Digest>(seed, "quid change of coins", charter.current().era);
    return changeover.start + Duration(Reader(draw).read<std::uint32_t>() % changeover.spread.count());
}

std::uint64_t random_below(ecash::Scheme& scheme, std::uint64_t limit) {
    auto const draw = scheme.random<Digest>();
    return Reader(draw).read<std::uint64_t>() % limit;
}

Credits Live::coins_elsewhere() const {
    Credits sum{};
    for (auto const& machine : other_machines) {
        sum += machine.coins;
    }
    return sum;
}

Credits Live::lacking_now(Instant now) const {
    // A purchase that still waits asks again every few seconds.
    constexpr Duration memory = std::chrono::seconds(20);
    return std::chrono::abs(now - lacking_at) < memory ? lacking : Credits{};
}

Context::Context(WalletStore& wallet_store, ecash::Scheme& coin_scheme, Listeners listeners)
    : store(wallet_store), scheme(coin_scheme), revocations(wallet_store, coin_scheme),
      listeners_(std::move(listeners)) {
    load_member();
}

std::shared_ptr<Credentials const> Context::stored_member() {
    auto const versions = store.parameters();
    if (versions.empty() || store.seed_keeping().is_locked) {
        return nullptr;
    }
    community::Charter charter(versions.front().value.id(), scheme.primitives());
    for (auto const& version : versions) {
        or_throw(charter.add(version));
    }
    auto stored = std::make_shared<Credentials>(store.seed().value(), std::move(charter), scheme, store.linkage());
    stored->lineage = store.lineage();
    if (auto const former = store.other_seed(SeedRole::former)) {
        stored->former = std::make_shared<Credentials const>(*former, stored->charter, scheme);
    }
    return stored;
}

void Context::load_member() {
    auto stored = stored_member();
    bool const is_moving = stored && store.other_seed(SeedRole::next);
    if (auto const state = live(); !state->member) {
        state->member = std::move(stored);
        state->is_moving = is_moving;
    }
}

void Context::has_work() const {
    if (listeners_.on_work) {
        listeners_.on_work();
    }
}

void Context::changed() const {
    if (listeners_.on_change) {
        listeners_.on_change();
    }
}

void Context::stop_spending(bank::Refusal why) {
    if (why != bank::Refusal::replaced) {
        // This copy stays stopped even if the bank forgets the reason.
        store.save(StoredVisit{{{}, store.visit().visit.token}, false});
    }
    {
        auto const state = live();
        state->has_visited = false;
        state->is_superseded = true;
        state->is_removed = why == bank::Refusal::removed;
    }
    changed();
}

void Context::note(Instant now, LineKind kind, Credits change, std::optional<Memo> const& memo) {
    if (change != Credits{}) {
        store.add_line({0, now, kind, change, std::max(change, -change), memo});
    }
}

void Context::note_hold(Instant now, LineKind kind, StoredSetup const& setup) {
    if (setup.value != Credits{}) {
        store.add_line({0, now, kind, Credits{}, setup.value, setup.memo});
    }
}

void Context::note_correction(Instant now, Credits change) {
    if (change == Credits{}) {
        return;
    }
    bool const is_shared = live()->is_shared;
    auto const kind = is_shared ? LineKind::other_machine : LineKind::restored;
    auto const since = is_shared ? Instant(std::chrono::floor<std::chrono::days>(now)) : now;
    note(now, kind, change + store.take_back_line(since, kind));
}

} // namespace quid::wallet
