#include "quid/cashlib/bank/bank.hpp"

#include "quid/cashlib/bank/teller.hpp"

namespace quid::bank {
namespace {

Result<> apply_settings(Settings const& settings, community::Parameters& parameters) {
    QUID_CHECK(settings.check());
    parameters.bank = {*community::clean_url(settings.server.url), settings.server.pin};
    parameters.arbiter = settings.arbiter;
    parameters.windows = settings.windows;
    ++parameters.version;
    return parameters.check();
}

/// Keeps every sum of credits within what the encoding carries.
Result<> check_new_credit(BankStore& store, Credits credit) {
    auto const room = Credits::last - store.credit_given_out();
    if (credit < Credits{} || credit > room) {
        return fail("the credit must lie between 0 and {}", room);
    }
    return {};
}

Result<Account> numbered_account(BankStore& store, AccountNumber number) {
    if (auto account = store.account(number)) {
        return *account;
    }
    return fail("there is no account {}: `quid bank accounts` lists them", static_cast<std::uint32_t>(number));
}

} // namespace

Result<> Settings::check() const {
    QUID_CHECK(community::clean_url(server.url));
    QUID_CHECK(community::clean_url(arbiter.server.url));
    return community::check_windows(windows);
}

Bank::Bank(std::unique_ptr<BankStore> store, ecash::Scheme& scheme)
    : store_(std::move(store)), scheme_(scheme), teller_(std::make_unique<Teller>(*store_, scheme)) {}

Bank::~Bank() = default;

Result<std::unique_ptr<Bank>> Bank::create(std::filesystem::path const& file, Settings const& settings,
                                           ecash::BankKeyPair const& key) {
    QUID_CHECK(settings.check());
    QUID_TRY(store, BankStore::open(file));
    return create(std::move(store), ecash::cl_scheme(), settings, key);
}

Result<std::unique_ptr<Bank>> Bank::open(std::filesystem::path const& file) {
    if (std::error_code error; !std::filesystem::exists(file, error) && !error) {
        return fail("there is no bank at {}: make one with `quid bank init`", file.string());
    }
    QUID_TRY(store, BankStore::open(file));
    return open(std::move(store), ecash::cl_scheme());
}

Result<std::unique_ptr<Bank>> Bank::create(std::unique_ptr<BankStore> store, ecash::Scheme& scheme,
                                           Settings const& settings, ecash::BankKeyPair const& key) {
    SigningKeys const keys{scheme.random<SigningKey>(), scheme.random<SigningKey>()};
    community::Parameters parameters{.root_key = verifying_key(keys.root),
                                     .bank_feed_key = verifying_key(keys.feed),
                                     .bank_keys = {key.key},
                                     .purse_sizes = {1, 4, 16, 64},
                                     .largest_denomination = Credits{1 << 30}};
    QUID_CHECK(apply_settings(settings, parameters));
    QUID_CHECK(store->transact([&]() -> Result<> {
        if (store->signing_keys()) {
            return fail("this folder already holds a bank");
        }
        store->add_signing_keys(keys);
        store->add_key(key);
        store->add_parameters(sign(keys.root, parameters));
        return {};
    }));
    return open(std::move(store), scheme);
}

Result<std::unique_ptr<Bank>> Bank::open(std::unique_ptr<BankStore> store, ecash::Scheme& scheme) {
    if (!store->signing_keys()) {
        return fail("the bank was never fully set up: run `quid bank init` again");
    }
    return std::unique_ptr<Bank>(new Bank(std::move(store), scheme));
}

Bytes Bank::answer(Instant now, ByteView request) {
    auto const decoded = request.size() <= max_request_bytes ? decode<Request>(request) : fail("too long");
    return encode(decoded ? teller_->answer(now, *decoded) : Refusal::malformed);
}

community::Parameters Bank::parameters() {
    return teller_->charter()->current();
}

Result<> Bank::amend(Settings const& settings) {
    return store_->transact([&]() -> Result<> {
        auto next = parameters();
        // Wallets follow one arbiter's feed, and coins in escrow need its keys.
        next.arbiter.server = settings.arbiter.server;
        if (encode(next.arbiter) != encode(settings.arbiter)) {
            return fail("a community's arbiter can move, but its keys cannot change");
        }
        QUID_CHECK(apply_settings(settings, next));
        store_->add_parameters(sign(store_->signing_keys()->root, next));
        return {};
    });
}

Result<community::Invite> Bank::invite(Instant now, Credits credit, std::string const& note) {
    return store_->transact([&]() -> Result<community::Invite> {
        QUID_CHECK(check_new_credit(*store_, credit));
        auto const code = scheme_.random<community::InviteCode>();
        store_->add_invite(hash_of_code(code), now, credit, note);
        auto const charter = teller_->charter();
        return community::Invite{charter->current().bank.url, charter->id(), code};
    });
}

Result<> Bank::grant(Instant now, AccountNumber account, Credits credit) {
    return store_->transact([&]() -> Result<> {
        QUID_CHECK(numbered_account(*store_, account));
        QUID_CHECK(check_new_credit(*store_, credit));
        Ledger(*store_, scheme_, now).grant(account, credit);
        return {};
    });
}

Result<> Bank::freeze(AccountNumber account) {
    return store_->transact([&]() -> Result<> {
        QUID_TRY(found, numbered_account(*store_, account));
        found.frozen = true;
        store_->save(found);
        return {};
    });
}

Result<> Bank::pardon(AccountNumber account) {
    return store_->transact([&]() -> Result<> {
        QUID_TRY(found, numbered_account(*store_, account));
        if (found.revoked) {
            store_->feed(community::FeedName::revocations).append(encode(community::RevocationEntry{found.key, {}}));
        }
        found.frozen = found.revoked = false;
        store_->save(found);
        return {};
    });
}

std::vector<AccountSummary> Bank::accounts() {
    return store_->summaries();
}

Audit Bank::audit() {
    return store_->audit();
}

} // namespace quid::bank
