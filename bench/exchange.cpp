// Each side's work in one buy or barter of a 1 MiB piece, with real wallets, and without the network or the journal.
#include "yardstick.hpp"

#include "quid/cashlib/exchange/contract.hpp"
#include "quid/tests/cash_fixtures/economy.hpp"

namespace quid::bench {
namespace {

/// Adds up one party's processor time and the bytes that it sends.
class PartyCost {
public:
    template <class Step>
    auto operator()(Step const& step) {
        auto const start = processor_seconds();
        auto result = step();
        seconds_ += processor_seconds() - start;
        return result;
    }

    template <class... Message>
    void sends(Message const&... message) {
        bytes_ += (encode(message).size() + ...);
    }

    void report(benchmark::State& state, std::string const& party) const {
        auto const iterations = static_cast<double>(state.iterations());
        state.counters[party] = seconds_ / iterations / yardstick_seconds();
        state.counters[party + "_bytes"] = static_cast<double>(bytes_) / iterations;
    }

private:
    double seconds_ = 0;
    std::size_t bytes_ = 0;
};

/// A lot of one piece that goes from one party to the other.
struct MeasuredLot {
    MeasuredLot(PartyCost& sender, PartyCost& receiver, StreamKey const& cipher_key) : key(cipher_key) {
        PieceFacts const piece{{}, static_cast<std::uint32_t>(data.size()), hash_piece(HashKind::v1, 0, data)};
        auto const describe = [&] {
            return Manifest{{HashKind::v1_in_blocks, {piece}}, {hash_ciphertext(HashKind::v1_in_blocks, data)}};
        };
        sender([&] {
            transform_piece(key, piece, data, data);
            return describe().summary();
        });
        manifest = receiver(describe);
    }

    [[nodiscard]] bool inspect() const {
        if (or_throw(find_wrong_piece(manifest, data, key))) {
            throw std::logic_error("an honest lot is wrong");
        }
        return true;
    }

    StreamKey key;
    Bytes data = Bytes(1 << 20, 7);
    Manifest manifest;
};

struct MeasuredMarket : test::Economy {
    test::Purser& buyer = add_member(100'000);
    test::Purser& seller = add_member(0);
    Notary notary;
    PartyCost buying;
    PartyCost selling;

    /// Builds the tables, and uses up what the buyer has prepared.
    MeasuredMarket() {
        for (int round = 0; round < 64; ++round) {
            buyer->close_setup(now, offer(buyer, seller, 1).setup.facts.id);
        }
    }

    /// From the seller's lot to its key.
    void trade(OwnSetup const& setup, MeasuredLot const* in_return) {
        auto const keys = selling([&] { return notary.fresh_seller_keys(); });
        MeasuredLot const lot(selling, buying, keys.cipher);
        auto const offered = selling([&] {
            ContractTerms const terms{setup.facts.id,
                                      keys.verifying,
                                      Credits{1},
                                      now + settings.windows.claim,
                                      lot.manifest.summary(),
                                      in_return != nullptr ? std::optional(in_return->manifest.summary())
                                                           : std::nullopt};
            return notary.offer(terms, keys, setup.facts);
        });
        selling.sends(offered);
        auto const& contract = offered.value;
        auto const commitment = buying([&] {
            or_throw(notary.check(offered, setup.facts));
            or_throw(buyer->bind_contract(setup.facts.id, contract.id(), contract.terms.deadline));
            return notary.commit(contract.id(), setup,
                                 in_return != nullptr ? std::optional(in_return->key) : std::nullopt);
        });
        buying.sends(commitment);
        or_throw(selling([&] { return notary.check(commitment.agreement, contract, setup.facts); }));
        or_throw(selling([&] { return seller->check_escrows(setup.encoded, commitment.escrows); }));
        selling.sends(keys.cipher);
        buying([&] { return lot.inspect(); });
    }

    void report(benchmark::State& state) const {
        buying.report(state, "buyer");
        selling.report(state, "seller");
    }
};

void exchange_buy(benchmark::State& state) {
    MeasuredMarket market;
    auto& buyer = *market.buyer;
    auto& seller = *market.seller;
    auto const now = market.now;
    while (state.KeepRunning()) {
        TicketBookId const id{market.scheme.random<SessionId>()};
        auto const book = or_throw(market.selling([&] { return seller.issue_tickets(id, Credits{1}, 0); }));
        auto const setup =
            market.buying([&] { return buyer.make_setup(now, id.session, book, Credits{1}, {}); }).value();
        or_throw(market.selling([&] { return seller.check_setup(setup.encoded, id, book); }));
        market.trade(setup, nullptr);
        auto const paid = or_throw(market.buying([&] { return buyer.spend(now, setup.facts.id); }));
        or_throw(market.selling([&] { return seller.receive(now, setup.encoded, id, paid, {}); }));
        market.selling.sends(book);
        market.buying.sends(setup.encoded, paid);
    }
    market.report(state);
}

void exchange_barter(benchmark::State& state) {
    MeasuredMarket market;
    auto const collateral = market.offer(market.buyer, market.seller, 1, TradeKind::barter).setup;
    while (state.KeepRunning()) {
        MeasuredLot const in_return(market.buying, market.selling, market.notary.fresh_cipher_key());
        market.trade(collateral, &in_return);
        market.buying.sends(in_return.key);
        market.selling([&] { return in_return.inspect(); });
    }
    market.report(state);
}

BENCHMARK(exchange_buy)->Name("exchange/buy")->Iterations(8)->Unit(benchmark::kMillisecond);
BENCHMARK(exchange_barter)->Name("exchange/barter_after_setup")->Iterations(20)->Unit(benchmark::kMillisecond);

} // namespace
} // namespace quid::bench
