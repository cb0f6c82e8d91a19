#include "quid/tests/cash_fixtures/economy.hpp"

#include "quid/cashlib/bank/store.hpp"
#include "quid/cashlib/ecash/escrow_keeper.hpp"
#include "quid/cashlib/wallet/store.hpp"
#include "quid/model/model_scheme.hpp"
#include "quid/tests/cash_fixtures/bank_key.hpp"

namespace quid::test {
namespace {

constexpr auto claims_migrations = std::to_array<store::Migration>({community::feed_log_schema});
/// A wallet that needs more calls than this is going round in circles.
constexpr int most_rounds = 500;

} // namespace

Purser::Purser(Economy& economy, std::filesystem::path store_file) : file(std::move(store_file)), economy_(economy) {
    restart();
}

void Purser::settle() {
    wallet_->refresh();
    for (int round = 0; wallet_->maintain(economy_.now) <= economy_.now; ++round) {
        if (round == most_rounds) {
            throw std::runtime_error("the wallet never comes to rest");
        }
    }
}

void Purser::restart(std::function<void()> const& meanwhile) {
    wallet_.reset();
    if (meanwhile) {
        meanwhile();
    }
    // The search for damage would take a modelled signature for a wrong one.
    auto opened = &economy_.scheme.primitives() == &real_primitives()
                      ? or_throw(wallet::WalletStore::open(file))
                      : std::make_unique<wallet::WalletStore>(or_throw(store::Database::open(
                            file, wallet::schema, store::IfMissing::create, store::Checking::none)));
    wallet_ = std::make_unique<wallet::Wallet>(std::move(opened), economy_.scheme, *this);
}

Result<Bytes> Purser::ask_bank(std::string const& url, std::optional<community::TlsPin> const& pin, ByteView request,
                               wallet::Asker /*asker*/) {
    auto const& server = economy_.settings.server;
    if (economy_.bank_down || url != server.url || pin.value_or(server.pin) != server.pin) {
        return fail_for_now("cannot reach the bank");
    }
    if (!economy_.bank_admits_gaps &&
        std::holds_alternative<bank::Reminder>(or_throw(decode<bank::Request>(request)))) {
        return encode(bank::Reply(bank::GapReply{}));
    }
    return intercept ? intercept(request) : economy_.bank->answer(economy_.now, request);
}

Result<Bytes> Purser::read_arbiter_feed(community::Server const& /*arbiter*/, ByteView request) {
    if (economy_.arbiter_down) {
        return fail_for_now("cannot reach the arbiter");
    }
    if (economy_.arbiter_feed) {
        return economy_.arbiter_feed(request);
    }
    QUID_TRY(asked, decode<community::FeedRequest>(request));
    return encode(community::FeedLog(*economy_.claims_, asked.name)
                      .page(economy_.now, asked.from, economy_.arbiter_secrets.feed));
}

Economy::Economy(EconomyOptions const& options)
    : model(options.crypto == Crypto::modelled ? make_model_scheme(options.seed, *options.primitives) : nullptr),
      scheme(model ? *model : ecash::cl_scheme()), arbiter_secrets(community::ArbiterSecrets::generate(scheme)),
      keeper(ecash::make_escrow_keeper(arbiter_secrets.escrow, scheme)),
      settings{{"https://bank.invalid", {}},
               arbiter_secrets.describe({"https://arbiter.invalid", {}}, scheme),
               options.windows},
      bank_place(options.database ? store::Place(*options.database) : bank_file),
      bank(or_throw(bank::Bank::create(now, or_throw(bank::BankStore::open(bank_place)), scheme, settings,
                                       model ? model_bank_key() : test_bank_key()))),
      claims_(store::Database::in_memory({"claims", 1, claims_migrations})) {}

std::filesystem::path Economy::next_wallet_file() const {
    return folder / fmt::format("wallet-{}.db", wallets_.size());
}

Purser& Economy::add_wallet() {
    return wallets_.emplace_back(*this, next_wallet_file());
}

Purser& Economy::add_member(std::int64_t credit) {
    auto& member = add_wallet();
    or_throw(member->join(now, invite(credit)));
    member.settle();
    if (auto const problem = member->status().bank_problem; !problem.empty()) {
        throw std::runtime_error(problem);
    }
    return member;
}

Purser& Economy::add_copy(Purser& original) {
    original.restart([&] { std::filesystem::copy_file(original.file, next_wallet_file()); });
    return add_wallet();
}

community::Invite Economy::invite(std::int64_t credit) {
    return or_throw(bank->invite(now, Credits{credit}));
}

void Economy::open_accounts(int count, std::int64_t credit) {
    for (int i = 0; i < count; ++i) {
        auto const link = invite(credit);
        auto const secret = scheme.random<ecash::AccountSecret>();
        bank::JoinRequest request{*link.code, scheme.account_key(secret)};
        request.proof = scheme.prove_account(secret, request.context(link.community));
        auto const reply = or_throw(decode<bank::Reply>(bank->answer(now, encode(bank::Request(request)))));
        std::ignore = std::get<Signed<bank::Slip>>(reply);
    }
}

void Economy::restart_bank() {
    bank.reset();
    bank = or_throw(bank::Bank::open(or_throw(bank::BankStore::open(bank_place)), scheme));
}

tl::expected<OfferedSetup, Shortage> Economy::try_offer(Purser& buyer, Purser& seller, std::int64_t amount,
                                                        TradeKind kind) {
    TicketBookId const id{scheme.random<SessionId>(), 0};
    auto const book = or_throw(seller->issue_tickets(id, Credits{amount}, buyer->standing().revocation_version));
    Memo const memo{kind, TorrentId{{1}}, "a torrent"};
    auto setup = buyer->make_setup(now, id.session, book, Credits{amount}, memo);
    for (int round = 0; !setup && setup.error() == Shortage::preparing && round < most_rounds; ++round) {
        buyer->maintain(now);
        setup = buyer->make_setup(now, id.session, book, Credits{amount}, memo);
    }
    return setup.map([&](OwnSetup const& made) { return OfferedSetup{id, book, made, memo}; });
}

OfferedSetup Economy::offer(Purser& buyer, Purser& seller, std::int64_t amount, TradeKind kind) {
    auto const made = try_offer(buyer, seller, amount, kind);
    if (!made) {
        throw std::runtime_error(fmt::format("no setup of {}: shortage {}. {}", amount, static_cast<int>(made.error()),
                                             buyer->status().bank_problem));
    }
    or_throw(seller->check_setup(made->setup.encoded, made->id, made->book));
    or_throw(seller->check_escrows(made->setup.encoded, made->setup.escrows));
    return *made;
}

ContractId Economy::sign_contract(Purser& buyer, OfferedSetup const& offer) {
    auto const contract = scheme.random<ContractId>();
    or_throw(buyer->bind_contract(offer.setup.facts.id, contract, now + settings.windows.claim));
    return contract;
}

OfferedSetup Economy::pay(Purser& buyer, Purser& seller, std::int64_t amount) {
    auto made = offer(buyer, seller, amount);
    sign_contract(buyer, made);
    auto const endorsements = or_throw(buyer->spend(now, made.setup.facts.id));
    or_throw(seller->receive(now, made.setup.encoded, made.id, endorsements, made.memo));
    return made;
}

void Economy::pay_in_lots(Purser& buyer, Purser& seller, std::int64_t amount) {
    constexpr std::int64_t most_coins = 8;
    while (amount > 0) {
        std::int64_t lot = 0;
        auto const free = buyer->standing().coins.free;
        for (auto const& [coin, number] : free) {
            auto const taken = std::min({static_cast<std::int64_t>(number), most_coins, amount / count(coin)});
            lot = taken > 0 ? taken * count(coin) : lot;
        }
        lot = lot > 0 ? lot : std::min(amount, count(largest_standard_coin));
        pay(buyer, seller, lot);
        amount -= lot;
    }
}

Award Economy::award(OfferedSetup const& offer) const {
    return {offer.setup.escrows, or_throw(keeper->release(offer.setup.encoded, offer.setup.escrows))};
}

void Economy::publish(ContractId const& contract, ClaimState state) {
    community::FeedLog(*claims_, community::FeedName::claims).append(encode(community::ClaimEntry{contract, state}));
}

void Economy::pass_windows() {
    now += 3 * (settings.windows.claim + settings.windows.complaint);
}

} // namespace quid::test
