#include "quid/cashlib/bank/bank.hpp"

#include "quid/base/text.hpp"
#include "quid/cashlib/bank/publisher.hpp"
#include "quid/cashlib/bank/registry.hpp"
#include "quid/cashlib/bank/teller.hpp"
#include "quid/cashlib/bank/treasury.hpp"

namespace quid::bank {
namespace {

/// After a restore from a backup, a key can be over its cap until wallets have brought their purses.
constexpr Duration patience_with_exhausted_key = std::chrono::minutes(10);

Result<> apply_settings(Settings const& settings, community::Parameters& parameters) {
    QUID_CHECK(settings.check());
    parameters.bank = {*community::clean_url(settings.server.url), settings.server.pin};
    parameters.arbiter = settings.arbiter;
    parameters.windows = settings.windows;
    parameters.schedule = settings.schedule;
    parameters.standard_price = settings.standard_price;
    ++parameters.version;
    return parameters.check();
}

bool has_coins_to_book(BankStore& store) {
    return store.gaps().newest() && store.gaps().bookable_coin();
}

/// A row that has room for a coin which the bank keeps unpaid would be a fault.
void book_all_kept(BankStore& store, Bookkeeper books, community::Charter const& charter) {
    while (has_coins_to_book(store)) {
        books.book_kept(charter);
    }
}

} // namespace

Result<> Settings::check() const {
    QUID_CHECK(community::clean_url(server.url));
    QUID_CHECK(community::clean_url(arbiter.server.url));
    QUID_CHECK(schedule.check());
    QUID_CHECK(community::check_standard_price(standard_price));
    return community::check_windows(windows);
}

Bank::Bank(std::unique_ptr<BankStore> store, ecash::Scheme& scheme)
    : store_(std::move(store)), scheme_(scheme), teller_(std::make_unique<Teller>(*store_, scheme)) {}

Bank::~Bank() = default;

Result<std::unique_ptr<Bank>> Bank::create(Instant now, store::Place const& place, Settings const& settings,
                                           ecash::BankKeyPair const& key) {
    QUID_CHECK(settings.check());
    QUID_TRY(store, BankStore::open(place));
    return create(now, std::move(store), ecash::cl_scheme(), settings, key);
}

Result<std::unique_ptr<Bank>> Bank::open(store::Place const& place) {
    QUID_TRY(store, BankStore::open(place, store::IfMissing::refuse));
    return open(std::move(store), ecash::cl_scheme());
}

Result<std::unique_ptr<Bank>> Bank::create(Instant now, std::unique_ptr<BankStore> store, ecash::Scheme& scheme,
                                           Settings const& settings, ecash::BankKeyPair const& key) {
    auto const& primitives = scheme.primitives();
    SigningKeys const keys{scheme.random<SigningKey>(), scheme.random<SigningKey>()};
    community::Parameters parameters{.root_key = primitives.verifying_key(keys.root),
                                     .bank_feed_key = primitives.verifying_key(keys.feed),
                                     .bank_keys = {key.key},
                                     .era = {now},
                                     .purse_sizes = {1, 4, 16, 64},
                                     .largest_denomination = Credits{1 << 30}};
    QUID_CHECK(apply_settings(settings, parameters));
    QUID_CHECK(store->transact([&]() -> Result<> {
        if (store->signing_keys()) {
            return fail("the store already holds a bank");
        }
        store->add_signing_keys(keys);
        store->add_key(key);
        store->add_parameters(primitives.sign(keys.root, parameters));
        return {};
    }));
    return open(std::move(store), scheme);
}

Result<std::unique_ptr<Bank>> Bank::open(std::unique_ptr<BankStore> store, ecash::Scheme& scheme) {
    if (!store->signing_keys()) {
        return fail("the bank was never fully set up: run `quid bank init` again");
    }
    std::unique_ptr<Bank> bank(new Bank(std::move(store), scheme));
    // The first release kept them, and so does a rotation that is cut short.
    bank->erase_retired_secrets();
    return bank;
}

Bytes Bank::answer(Instant now, ByteView request) {
    auto const decoded = request.size() <= max_request_bytes ? decode<Request>(request) : fail("too long");
    return encode(decoded ? teller_->answer(now, *decoded) : Refusal::malformed);
}

community::Parameters Bank::parameters() {
    return teller_->charter()->current();
}

Result<> Bank::amend(Settings const& settings, std::optional<SigningKey> const& root) {
    return store_->transact([&]() -> Result<> {
        QUID_TRY(signer, root_key(root));
        auto next = parameters();
        // Wallets follow one arbiter's feed, and coins in escrow need its keys.
        next.arbiter.server = settings.arbiter.server;
        if (encode(next.arbiter) != encode(settings.arbiter)) {
            return fail("a community's arbiter can move, but its keys cannot change");
        }
        QUID_CHECK(apply_settings(settings, next));
        store_->add_parameters(teller_->primitives().sign(signer, next));
        return {};
    });
}

Result<community::Invite> Bank::invite(Instant now, Credits credit, std::string const& note, Duration lifetime) {
    if (lifetime < std::chrono::seconds(1) || lifetime > std::chrono::days(3650)) {
        return fail("an invite must last between 1 second and 3650 days");
    }
    return store_->transact([&]() -> Result<community::Invite> {
        QUID_CHECK(check_new_credit(*store_, credit));
        auto const code = scheme_.random<community::InviteCode>();
        store_->add_invite(hash_of_code(code),
                           {.note = printable(note), .credit = credit, .made = now, .expires = now + lifetime});
        auto const charter = teller_->charter();
        return community::Invite{charter->current().bank.url, charter->id(), code};
    });
}

std::vector<InviteSummary> Bank::invites() {
    return store_->invites();
}

Result<> Bank::withdraw_invite(InviteNumber invite) {
    if (!store_->transact([&] { return store_->withdraw_unused_invite(invite); })) {
        return fail("there is no unused invite {}: `quid bank invites` lists them", static_cast<std::uint32_t>(invite));
    }
    return {};
}

Result<> Bank::grant(Instant now, AccountNumber account, Credits credit) {
    QUID_CHECK(treasury().grant(now, {account}, credit));
    return {};
}

Result<> Bank::freeze(AccountNumber account) {
    return store_->transact([&]() -> Result<> {
        QUID_TRY(found, member_account(*store_, account));
        found.frozen = true;
        store_->save(found);
        return {};
    });
}

Result<> Bank::pardon(AccountNumber account) {
    return store_->transact([&]() -> Result<> {
        QUID_TRY(found, member_account(*store_, account));
        if (!store_->gifts().pots_replacing(account).empty()) {
            return fail("account {} has been reissued, and so stays closed", static_cast<std::uint32_t>(account));
        }
        if (found.revoked) {
            store_->feed(community::FeedName::revocations).append(encode(community::RevocationEntry{found.key, {}}));
        }
        found.frozen = found.revoked = found.closed = false;
        store_->save(found);
        return {};
    });
}

std::vector<AccountSummary> Bank::accounts() {
    return store_->summaries();
}

std::vector<KeptSummary> Bank::kept() {
    return store_->kept_summaries();
}

Result<Credits> Bank::pay_kept(Instant now, AccountNumber account) {
    return store_->transact([&]() -> Result<Credits> {
        QUID_CHECK(member_account(*store_, account));
        auto const value = store_->kept_value(account);
        if (value == Credits{}) {
            return fail("account {} has no kept coins that are unpaid", static_cast<std::uint32_t>(account));
        }
        QUID_CHECK(grant(now, account, value));
        store_->mark_kept_paid(account);
        return value;
    });
}

void Bank::catch_up() {
    store_->catch_up();
}

Audit Bank::audit() {
    return store_->audit();
}

Supply Bank::supply(Instant now) {
    return store_->supply(now);
}

ledger::Row Bank::close_period(Instant now, ledger::Progress const& progress) {
    Publisher publisher(*store_, teller_->primitives());
    store_->transact([&] {
        book_all_kept(*store_, {*store_, scheme_, now}, *teller_->charter());
        publisher.end_period(now, *teller_->charter());
    });
    publisher.publish(Instant::max(), progress);
    return store_->row(store_->rows_published()).value().row;
}

std::optional<ledger::Row> Bank::close_period_if_due(Instant now, Duration patience, ledger::Progress const& progress) {
    // One replay books only so many.
    if (has_coins_to_book(*store_)) {
        store_->transact([&] { Bookkeeper(*store_, scheme_, now).book_kept(*teller_->charter()); });
    }
    Publisher publisher(*store_, teller_->primitives());
    auto const is_due = [&] { return publisher.is_due(now, *teller_->charter()); };
    bool const has_ended = is_due() && store_->transact([&] {
        if (!is_due()) {
            return false;
        }
        book_all_kept(*store_, {*store_, scheme_, now}, *teller_->charter());
        publisher.end_period(now, *teller_->charter());
        return true;
    });
    return publisher.publish(has_ended ? Instant::max() : now - patience, progress);
}

bool Bank::needs_new_key(Instant now) {
    auto const current = parameters();
    auto const exhausted = store_->exhausted_since(ecash::id_of(current.bank_keys.back()));
    return now >= current.era.since + current.schedule.key_lifetime ||
           store_->gaps().is_lost(ecash::id_of(current.bank_keys.back())) ||
           (exhausted && now >= *exhausted + patience_with_exhausted_key);
}

void Bank::add_key(Instant now, ecash::BankKeyPair const& key, SigningKey const& root) {
    auto next = parameters();
    ++next.version;
    next.bank_keys = {next.bank_keys.back(), key.key};
    next.era = {now, store_->feed(community::FeedName::serials).end(),
                store_->feed(community::FeedName::revocations).end()};
    store_->add_key(key);
    store_->add_parameters(teller_->primitives().sign(root, next));
}

void Bank::rotate_key(Instant now, ecash::BankKeyPair const& key, std::optional<SigningKey> const& root) {
    store_->transact([&] { add_key(now, key, or_throw(root_key(root))); });
    erase_retired_secrets();
}

bool Bank::rotate_key_if_due(Instant now, ecash::BankKeyPair const& key) {
    bool const has_rotated = store_->transact([&] {
        auto const root = store_->root_key();
        if (!root || !needs_new_key(now)) {
            return false;
        }
        add_key(now, key, *root);
        return true;
    });
    erase_retired_secrets();
    return has_rotated;
}

} // namespace quid::bank
