// How much a member that makes up contracts can add to the arbiter's file.
#include "court.hpp"

#include "quid/cashlib/bank/parameters_source.hpp"
#include "quid/cashlib/community/pass.hpp"

namespace quid::test {
namespace {

/// Makes awards as large as those for more coins would be.
class PaddingKeeper final : public EscrowKeeper {
public:
    PaddingKeeper(EscrowKeeper& real, std::size_t padding) : real_(real), padding_(padding) {}

    Result<SetupFacts> check_escrows(EncodedSetup const& setup, Escrows const& escrows) override {
        return real_.check_escrows(setup, escrows);
    }
    Result<Releases> release(EncodedSetup const& setup, Escrows const& escrows) override {
        QUID_TRY(releases, real_.release(setup, escrows));
        releases.bytes.resize(releases.bytes.size() + padding_);
        return releases;
    }

private:
    EscrowKeeper& real_;
    std::size_t padding_;
};

/// The growth of the file when one pseudonym fills its allowance with claims of that size, and wins them all.
std::uintmax_t growth_at_the_limit(std::size_t allowance, std::size_t claim_bytes) {
    Court court;
    auto const sample = court.buy();
    court.resolve(sample);
    auto const unpadded = encode(must(arbiter::open_store(court.store_file()))->find(sample.id()).value()).size();
    // Closing the store moves its log into the file.
    court.arbiter.reset();
    auto const before = file_size(court.store_file());
    court.arbiter = std::make_unique<arbiter::Arbiter>(
        must(arbiter::open_store(court.store_file())), court.economy.arbiter_secrets,
        std::make_shared<PaddingKeeper>(*court.keeper, std::max(claim_bytes, unpadded) - unpadded),
        bank::parameters_source(*court.economy.bank), court.economy.scheme, std::make_shared<Notary>(),
        arbiter::Limits{.allowance_bytes = allowance});
    for (std::size_t used = least_claim_bytes; used < allowance; used += std::max(claim_bytes, least_claim_bytes)) {
        auto const trade = court.buy(EncryptedLot(1));
        court.resolve(trade);
        court.confirm(trade);
    }
    court.require_not_yet(court.resolving(court.buy()), "in a week");
    court.arbiter.reset();
    return file_size(court.store_file()) - before;
}

/// Rows of just over half of one of SQLite's pages waste the most.
constexpr std::size_t most_wasteful_claim = 2048;

TEST_CASE("A full allowance takes up less than two and a half times its size in the file") {
    constexpr std::size_t allowance = 512 << 10;
    auto const claim_bytes = GENERATE(as<std::size_t>(), 0, 1400, most_wasteful_claim, 4100, 6200, 40'000);
    CAPTURE(claim_bytes);
    REQUIRE(growth_at_the_limit(allowance, claim_bytes) < allowance * 5 / 2);
}

TEST_CASE("The growth of the file at the default allowance", "[.growth]") {
    auto const allowance = arbiter::Limits().allowance_bytes;
    auto const growth = growth_at_the_limit(allowance, most_wasteful_claim);
    WARN(fmt::format("{} MiB", growth >> 20U));
    REQUIRE(growth < allowance * 5 / 2);
}

TEST_CASE("All the passes that are good within one day give a member two pseudonyms in each role") {
    Court court;
    auto const today = Court::start + std::chrono::days(GENERATE(range(10, 17)));
    // Its deadline is the nearest, which lets the oldest passes in.
    DisputedTrade const trade(court.setup(), today + Court::tick, EncryptedLot());
    std::vector<Signed<MakeClaim>> hoarded;
    for (; court.economy.now <= today + std::chrono::days(1 + community::pass_days_ahead);
         court.economy.now += std::chrono::days(1)) {
        court.seller.settle();
        hoarded.push_back(court.claiming(trade));
    }
    court.now = today;
    std::set<Pseudonym> accepted;
    for (auto const& request : hoarded) {
        if (court.ask(request)) {
            accepted.insert(request.value.pass.pseudonym);
            must(arbiter::open_store(court.store_file()))->erase(trade.id());
        }
    }
    REQUIRE(accepted.size() == 2);
}

TEST_CASE("Claims of the first release, which need no pass, share one allowance for each day") {
    FirstReleaseCourt court(false, {.daily_bytes_of_first_release = 2 * least_claim_bytes});
    auto const distant = [&] { return FirstReleaseTrade(court.setup(), Court::start + 1000h, EncryptedLot()); };
    auto const begun = distant();
    court.missing_after(begun.open());
    court.claim(distant());
    court.require_not_yet(distant().open(), "in a day");
    court.claim(begun);
    court.now += 24h;
    court.claim(distant());
}

} // namespace
} // namespace quid::test
