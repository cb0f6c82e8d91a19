#include "quid/cashlib/wallet/seller.hpp"

#include "quid/cashlib/community/revocation.hpp"
#include "quid/cashlib/community/timing.hpp"

namespace quid::wallet {
namespace {

/// All that takes no proof.
Result<> check_terms(Credentials const& member, ecash::Setup const& setup, TicketBookId const& id, Book const& book) {
    if (setup.coins.size() > book.tickets.size()) {
        return fail("the setup has more coins than tickets");
    }
    if (setup.parameters_version != book.parameters_version) {
        return fail("the setup names another version of the parameters than its tickets");
    }
    if (!member.charter.may_trade_under(setup.parameters_version)) {
        return fail_for_now("the dispute windows have changed since these tickets were issued");
    }
    QUID_TRY(parameters, member.charter.at(setup.parameters_version));
    if (encode(setup.windows) != encode(parameters->windows) || setup.arbiter_key != parameters->arbiter.barter_key) {
        return fail("the setup's windows or arbiter are not the community's");
    }
    auto const& head = book.revocations.head.value;
    for (std::size_t i = 0; i < setup.coins.size(); ++i) {
        auto const& terms = setup.coins[i].coin.terms;
        QUID_CHECK(member.charter.key_for(terms));
        if (!member.charter.current().key_for(terms.shape)) {
            return fail_for_now("a coin's key has been retired since these tickets were issued");
        }
        if (terms.is_return || !member.nonce_of(terms.ticket, id, i)) {
            return fail("a coin is made out to another ticket");
        }
        if (terms.session != ecash::mark_for(id.session, terms.ticket)) {
            return fail("a coin is made for another session");
        }
        if (terms.parameters_version != setup.parameters_version ||
            terms.date != community::payment_date(head.complete_at.value(), parameters->windows) ||
            terms.revocation_version != head.position.length) {
            return fail("a coin has another date or version than its ticket");
        }
    }
    return {};
}

Result<std::vector<ecash::EndorsedCoin>> endorse_coins(ecash::Setup const& setup, Endorsements const& payment) {
    QUID_TRY(endorsements, decode<ecash::EndorsementList>(payment));
    std::vector<ecash::EndorsedCoin> coins;
    for (std::size_t i = 0; endorsements.size() == setup.coins.size() && i < setup.coins.size(); ++i) {
        coins.push_back({setup.coins[i].coin, endorsements[i]});
    }
    return coins;
}

Result<std::vector<ecash::EndorsedCoin>> endorse_coins(ecash::Setup const& setup, Award const& award) {
    QUID_TRY(escrows, ecash::escrows_for(setup, award.escrows));
    QUID_TRY(releases, decode<ecash::ReleaseList>(award.releases));
    std::vector<ecash::EndorsedCoin> coins;
    for (std::size_t i = 0; releases.size() == setup.coins.size() && i < setup.coins.size(); ++i) {
        coins.push_back({setup.coins[i].coin, ecash::ReleasedEscrow{setup.buyer_key, escrows[i], releases[i]}});
    }
    return coins;
}

} // namespace

Result<TicketBook> Seller::issue_tickets(TicketBookId const& id, Credits largest, std::uint64_t buyer_version) {
    auto const member = context_.member();
    auto const head = context_.revocations.head();
    if (!member || !head) {
        return fail_for_now("the wallet has not yet read the bank's feeds");
    }
    Book book{member->charter.version(), {}, {{}, *head}};
    for (std::size_t i = 0; i < most_coins_for(largest); ++i) {
        book.tickets.push_back(member->ticket(id, i));
    }
    auto const version = head->value.position.length;
    if (buyer_version < version && version - buyer_version <= max_book_revocations) {
        book.revocations.entries = context_.store.revocation_entries(buyer_version, version);
    }
    return TicketBook{encode(book)};
}

Result<> Seller::take_book(TicketBookId const& book, SetupId const& setup) {
    constexpr std::size_t remembered = 1 << 14;
    auto const paid = context_.store.setup_paid_for(book);
    std::scoped_lock const lock(mutex_);
    auto const [taken, is_new] = taken_.emplace(hash_of("quid book", book), paid.value_or(setup));
    bool const is_this_setup = taken->second == setup;
    if (is_new) {
        taken_order_.push_back(taken->first);
    }
    if (taken_order_.size() > remembered) {
        taken_.erase(taken_order_.front());
        taken_order_.pop_front();
    }
    return is_this_setup ? Result<>() : blame("these tickets have already been used");
}

Result<> Seller::check_proofs(Credentials const& member, ecash::Setup const& setup, Book const& book) {
    for (auto const& offered : setup.coins) {
        auto const revoked = context_.revocations.listed_at(book.revocations.head.value.position.length,
                                                            member.charter.era_of(offered.coin.terms.shape.key));
        QUID_CHECK(community::check_coin(context_.scheme, member.charter, offered.coin));
        QUID_CHECK(context_.scheme.check_unrevoked(offered.coin, revoked, offered.unrevoked));
    }
    return {};
}

Result<SetupFacts> Seller::check_setup(EncodedSetup const& encoded, TicketBookId const& id, TicketBook const& issued) {
    auto const member = context_.member();
    if (!member) {
        return fail_ourselves("this wallet belongs to no community");
    }
    auto const book = or_throw(decode<Book>(issued));
    if (context_.live()->is_shut_out()) {
        return fail_for_now("this daemon is no longer a member");
    }
    QUID_TRY(setup, or_blame(decode<ecash::Setup>(encoded)));
    QUID_CHECK(or_blame(check_terms(*member, setup, id, book)));
    for (auto const& offered : setup.coins) {
        if (context_.live()->leeway.is_exhausted(offered.coin.terms.shape.key)) {
            return fail_for_now("the bank no longer pays for coins under this key");
        }
    }
    auto const proofs = check_proofs(*member, setup, book);
    if (!context_.revocations.holds(book.revocations.head.value.position)) {
        return fail_for_now("the bank has lost the revocation list that these tickets name");
    }
    QUID_CHECK(or_blame(proofs));
    auto const facts = setup.facts(id_of(encoded));
    QUID_CHECK(take_book(id, facts.id));
    return facts;
}

Result<> Seller::check_escrows(EncodedSetup const& encoded, Escrows const& given) {
    auto const member = context_.member();
    if (!member) {
        return fail_ourselves("this wallet belongs to no community");
    }
    QUID_TRY(setup, decode<ecash::Setup>(encoded));
    QUID_TRY(parameters, member->charter.at(setup.parameters_version));
    QUID_TRY(escrows, or_blame(ecash::escrows_for(setup, given)));
    for (std::size_t i = 0; i < escrows.size(); ++i) {
        QUID_CHECK(or_blame(context_.scheme.check_escrow(parameters->arbiter.escrow_key, setup.coins[i].coin,
                                                         setup.buyer_key, escrows[i])));
    }
    return {};
}

Result<> Seller::receive(Instant now, EncodedSetup const& encoded, TicketBookId const& id,
                         std::variant<Endorsements, Award> const& payment, Memo const& memo) {
    auto const member = context_.member();
    if (!member) {
        return fail_ourselves("this wallet belongs to no community");
    }
    QUID_TRY(setup, decode<ecash::Setup>(encoded));
    QUID_TRY(coins, or_blame(std::visit([&](auto const& given) { return endorse_coins(setup, given); }, payment)));
    if (coins.size() != setup.coins.size()) {
        return blame("the payment does not match the setup's coins");
    }
    std::vector<bank::Payment> payments;
    for (auto& coin : coins) {
        auto const nonce = member->nonce_of(coin.coin.terms.ticket, id, payments.size());
        if (!nonce) {
            return blame("a coin is made out to another ticket");
        }
        QUID_CHECK(or_blame(community::open_coin(context_.scheme, member->charter, coin)));
        payments.push_back({std::move(coin), *nonce});
    }
    if (payments.empty()) {
        return {};
    }

    auto const setup_id = id_of(encoded);
    QUID_CHECK(context_.store.transact([&]() -> Result<> {
        if (auto const paid = context_.store.setup_paid_for(id)) {
            return *paid == setup_id ? Result<>() : blame("these tickets have already been used");
        }
        context_.store.add_payments(id, setup_id, memo, payments);
        auto const kind = std::holds_alternative<Award>(payment) ? LineKind::dispute_earned : LineKind::sale;
        context_.note(now, kind, setup.value(), memo);
        return {};
    }));
    context_.has_work();
    context_.changed();
    return {};
}

} // namespace quid::wallet
