// A bank, a buyer and a seller in one process, and one purchase step by step. A real program also needs the stores,
// time-outs and disputes that the machines of quid/cashlib/exchange/exchange.hpp add to these steps.
#include <quid/base/random.hpp>
#include <quid/cashlib/bank/bank.hpp>
#include <quid/cashlib/community/feed.hpp>
#include <quid/cashlib/ecash/bank_key.hpp>
#include <quid/cashlib/exchange/contract.hpp>
#include <quid/cashlib/wallet/wallet.hpp>

namespace {

using namespace quid;

/// Stands where the network would.
class Servers final : public wallet::Link {
public:
    explicit Servers(std::filesystem::path const& folder)
        : bank_(or_throw(
              bank::Bank::create(wall_clock(), folder / "bank.db",
                                 {{"https://bank.invalid", {}}, arbiter_.describe({"https://arbiter.invalid", {}})},
                                 ecash::make_bank_key(ecash::find_safe_primes([](int) {}))))) {}

    std::unique_ptr<wallet::Wallet> admit(std::filesystem::path const& file, Credits credit) {
        auto member = or_throw(wallet::Wallet::open(file, *this));
        or_throw(member->join(wall_clock(), or_throw(bank_->invite(wall_clock(), credit))));
        return member;
    }

    Result<Bytes> ask_bank(std::string const& /*url*/, std::optional<community::TlsPin> const& /*pin*/,
                           ByteView request, wallet::Asker /*asker*/) override {
        return bank_->answer(wall_clock(), request);
    }

    /// There are no disputes, so the arbiter's feed is empty.
    Result<Bytes> read_arbiter_feed(community::Server const& /*arbiter*/, ByteView /*request*/) override {
        community::FeedHead const head{community::FeedName::claims, {}, wall_clock()};
        return encode(community::FeedPage{{}, sign(arbiter_.feed, head)});
    }

private:
    community::ArbiterSecrets arbiter_ = community::ArbiterSecrets::generate();
    std::unique_ptr<bank::Bank> bank_;
};

/// Lets the wallet withdraw, deposit and read its news.
void catch_up(wallet::Wallet& member) {
    member.refresh();
    for (auto now = wall_clock(); member.maintain(now) <= now;) {
        now = wall_clock();
    }
}

void require(bool condition, char const* complaint) {
    if (!condition) {
        throw std::runtime_error(complaint);
    }
}

/// Returns what the buyer got.
Bytes buy(wallet::Wallet& buyer, wallet::Wallet& seller, ByteView goods, Credits price) {
    auto const now = wall_clock();
    Notary notary;
    // Both know the piece's hash beforehand, as from a torrent.
    PieceFacts const piece{{}, static_cast<std::uint32_t>(goods.size()), hash_piece(HashKind::v1, 0, goods)};

    // 1. The buyer shows coins that are worth nothing until it endorses them.
    TicketBookId const session{random_value<SessionId>()};
    auto const tickets = or_throw(seller.issue_tickets(session, price, buyer.standing().revocation_version));
    auto const setup = buyer.make_setup(now, session.session, tickets, price, {}).value();
    auto const facts = or_throw(seller.check_setup(setup.encoded, session, tickets));

    // 2. The seller sends the goods, encrypted.
    auto const keys = notary.fresh_seller_keys();
    Bytes sent(goods.size());
    transform_piece(keys.cipher, piece, goods, sent);
    Manifest const lot{{HashKind::v1, {piece}}, {sha256(sent)}};

    // 3. The seller offers a contract. It holds the key, encrypted so that the arbiter could hand it over.
    ContractTerms const terms{facts.id, keys.verifying, price, now + facts.windows.claim, lot.summary()};
    auto const offer = notary.offer(terms, keys, facts);

    // 4. The buyer signs it, and adds what the arbiter would need to pay the seller.
    auto const contract = offer.value.id();
    or_throw(notary.check(offer, setup.facts));
    or_throw(buyer.bind_contract(facts.id, contract, terms.deadline));
    auto const commitment = notary.commit(contract, setup, std::nullopt);
    or_throw(notary.check(commitment.agreement, offer.value, facts));
    or_throw(seller.check_escrows(setup.encoded, commitment.escrows));

    // 5. The seller gives the key. 6. The buyer checks the goods, and endorses the coins.
    require(!or_throw(find_wrong_piece(lot, sent, keys.cipher)), "the goods are wrong");
    or_throw(seller.receive(now, setup.encoded, session, or_throw(buyer.spend(now, facts.id)), {}));
    transform_piece(keys.cipher, piece, sent, sent);
    return sent;
}

} // namespace

int main(int argc, char** argv) try {
    require(argc == 2 && std::filesystem::create_directory(argv[1]), "usage: buy NEW-FOLDER");
    std::filesystem::path const folder = argv[1];

    fmt::print("Making the bank's key, which takes some seconds.\n");
    Servers servers(folder);
    auto const buyer = servers.admit(folder / "buyer.db", Credits{100});
    auto const seller = servers.admit(folder / "seller.db", Credits{0});
    catch_up(*buyer);
    catch_up(*seller);

    auto const bought = buy(*buyer, *seller, as_bytes("a secret recipe"), Credits{1});
    catch_up(*seller);
    fmt::print("Bought \"{}\". The buyer has {} credits, and the seller {}, with {} not deposited.\n", as_text(bought),
               buyer->balance().total, seller->balance().total, seller->balance().undeposited);
} catch (std::exception const& error) {
    fmt::print(stderr, "buy: {}\n", error.what());
    return 1;
}
