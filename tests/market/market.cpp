#include "quid/tests/market/market.hpp"

#include "quid/cashlib/bank/store.hpp"
#include "quid/cashlib/community/timing.hpp"
#include "quid/cashlib/wallet/bank_client.hpp"

namespace quid::test {
namespace {

community::Charter charter_in(wallet::WalletStore& store) {
    community::Charter charter(store.parameters().front().value.id());
    for (auto const& version : store.parameters()) {
        must(charter.add(version));
    }
    return charter;
}

} // namespace

bank::AccountSummary account_of(Economy& economy, Purser const& member) {
    auto const accounts = economy.bank->accounts();
    return *std::ranges::find(accounts, number_of(member), &bank::AccountSummary::number);
}

std::int64_t lines_of(Purser const& member, LineKind kind) {
    Credits sum{};
    for (auto const& line : member->history()) {
        if (line.kind == kind) {
            sum += line.change == Credits{} ? line.amount : line.change;
        }
    }
    return count(sum);
}

void require_history_adds_up(Purser const& member) {
    Credits sum{};
    for (auto const& line : member->history()) {
        sum += line.change;
    }
    REQUIRE(sum == member->balance().total);
}

void require_conserved(Economy& economy, std::vector<Purser*> const& members) {
    // One member's deposit can change another's account.
    for (int round = 0; round < 2; ++round) {
        std::ranges::for_each(members, &Purser::settle);
    }
    Credits totals{};
    for (auto const* const member : members) {
        REQUIRE((*member)->status().bank_problem.empty());
        REQUIRE((*member)->balance().account == account_of(economy, *member).balance);
        REQUIRE((*member)->balance().undeposited == Credits{});
        require_history_adds_up(*member);
        totals += (*member)->balance().total;
    }
    auto const audit = economy.bank->audit();
    REQUIRE(audit.is_balanced());
    REQUIRE(totals == audit.granted);
}

Bytes with_lie(Economy& economy, ByteView reply, std::function<void(bank::Slip&)> const& lie) {
    auto decoded = must(decode<bank::Reply>(reply));
    if (auto* const slip = std::get_if<Signed<bank::Slip>>(&decoded)) {
        lie(slip->value);
        *slip = sign(must(bank::BankStore::open(economy.bank_place))->signing_keys()->feed, slip->value);
    }
    return encode(decoded);
}

Cheat::Cheat(Economy& economy, Purser& member)
    : economy_(economy), member_(member), store_(must(wallet::WalletStore::open(member.file))),
      keys(store_->seed().value(), charter_in(*store_), economy.scheme, store_->linkage()) {}

wallet::StoredCoin Cheat::free_coin(std::int64_t denomination) {
    // A wallet finishes the withdrawal that it finds in its store.
    if (std::ranges::count(store_->free_coins(), Credits{denomination}, &wallet::FreeCoin::denomination) == 0) {
        store_->update_books(
            [asked = withdrawal(1, denomination)](wallet::Books& books) { books.withdrawing = asked; });
        member_->maintain(economy_.now);
    }
    auto const coins = store_->free_coins();
    auto const found = std::ranges::find(coins, Credits{denomination}, &wallet::FreeCoin::denomination);
    REQUIRE(found != coins.end());
    return store_->coin(found->id).value();
}

ecash::CoinTerms Cheat::terms(wallet::StoredCoin const& coin, ecash::Ticket const& ticket) const {
    return {keys.charter.id(), 1, coin.shape, coin.index, ticket, {}, false, economy_.now, 0};
}

ecash::OwnCoin Cheat::make(wallet::StoredCoin const& coin, ecash::CoinTerms const& terms) const {
    return economy_.scheme.make_coin(keys.charter.current().bank_keys.back(), coin.purse, terms);
}

bank::Payment Cheat::payment(wallet::StoredCoin const& coin, Cheat const& payee,
                             std::function<void(ecash::CoinTerms&)> const& change) const {
    auto const nonce = economy_.scheme.random<ecash::TicketNonce>();
    auto chosen = terms(coin, ecash::ticket_for(payee.keys.account, nonce));
    if (change) {
        change(chosen);
    }
    auto const own = make(coin, chosen);
    return {{own.coin, own.endorsement}, nonce};
}

ecash::ReturnedCoin Cheat::returned(wallet::StoredCoin const& coin,
                                    std::function<void(ecash::ReturnTerms&)> const& change) const {
    ecash::ReturnTerms chosen{keys.charter.id(), coin.shape, keys.account,
                              economy_.scheme.serial(coin.purse, coin.index), economy_.now};
    if (change) {
        change(chosen);
    }
    return {chosen, economy_.scheme.prove_return(*keys.charter.key(coin.shape.key), coin.purse, coin.index, chosen)};
}

OfferedSetup Cheat::offer(wallet::StoredCoin const& coin, Purser& seller,
                          std::function<void(ecash::CoinTerms&)> const& change) const {
    auto& scheme = economy_.scheme;
    TicketBookId const id{scheme.random<SessionId>(), 0};
    auto const issued = must(seller->issue_tickets(id, coin.shape.denomination, 0));
    auto const book = must(decode<wallet::Book>(issued));
    auto chosen = terms(coin, book.tickets.front());
    chosen.session = ecash::mark_for(id.session, chosen.ticket);
    chosen.date = community::payment_date(*book.revocations.head.value.complete_at, keys.charter.current().windows);
    chosen.revocation_version = book.revocations.head.value.position.length;
    if (change) {
        change(chosen);
    }
    auto const own = make(coin, chosen);
    auto const& parameters = keys.charter.current();
    ecash::Setup setup{{}, 1, parameters.windows, parameters.arbiter.barter_key};
    setup.coins.push_back({own.coin, scheme.prove_unrevoked(own, {})});
    return {id, issued, {{encode(setup)}}, {}};
}

bank::Withdrawal Cheat::withdrawal(std::uint16_t size, std::int64_t denomination) {
    auto const& key = keys.charter.current().bank_keys.back();
    ecash::PurseShape const shape{ecash::id_of(key), size, Credits{denomination}};
    bank::Withdrawal made{statement().next_withdrawal, shape, economy_.scheme.random<bank::PurseSalt>()};
    made.request = economy_.scheme.request_purse(key, shape, keys.secret, keys.purse_secret(made));
    return made;
}

std::vector<wallet::StoredCoin> Cheat::take_purse(std::uint16_t size, std::int64_t denomination) {
    auto const asked = withdrawal(size, denomination);
    auto const reply = order(asked);
    REQUIRE(has_purse(reply));
    auto const purse =
        must(economy_.scheme.accept_purse(keys.charter.current().bank_keys.back(), asked.shape, keys.secret,
                                          keys.purse_secret(asked), *slip_in(reply).outcome.purse));
    std::vector<wallet::StoredCoin> coins;
    coins.reserve(size);
    for (std::uint16_t index = 0; index < size; ++index) {
        coins.push_back({.index = index, .shape = asked.shape, .purse = purse});
    }
    return coins;
}

bank::Reply Cheat::ask(bank::Request const& request) const {
    return must(decode<bank::Reply>(economy_.bank->answer(economy_.now, encode(request))));
}

bank::Reply Cheat::order(bank::MemberRequest::Order const& order) const {
    return ask(wallet::BankClient::signed_by(keys, order));
}

bank::Receipt Cheat::deposit(bank::Payment const& payment) const {
    return slip_in(order(bank::Deposit{{payment}})).outcome.receipts.at(0);
}

bank::Receipt Cheat::give_back(ecash::ReturnedCoin const& coin, bool hold) const {
    return slip_in(order(bank::Return{hold, {coin}})).outcome.receipts.at(0);
}

bank::Statement Cheat::statement() const {
    return slip_in(order(bank::StatementRequest{})).statement;
}

} // namespace quid::test
