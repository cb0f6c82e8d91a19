#include "quid/simnet/live/live.hpp"
#include "quid/simnet/report/output.hpp"
#include "quid/tests/support/catch.hpp"

#include "crowd.hpp"

namespace quid::test {
namespace {

using std::chrono::seconds;

/// Member 0 sells, and each of the ten others has withdrawn two purses each of ones and fours.
class TenHolders {
public:
    TenHolders() {
        record.seen.members.resize(11);
        record.seen.members.front().publishes = true;
        for (std::size_t member = 1; member <= 10; ++member) {
            for (auto const denomination : {1, 1, 4, 4}) {
                record.seen.withdrawals.push_back({{}, member, kind(denomination)});
            }
            for (std::uint16_t coin = 0; coin < 32; ++coin) {
                held_[{member, 1}].push_back(coin % 16);
                held_[{member, 4}].push_back(coin % 16);
            }
        }
    }

    /// One coin a second.
    void pay(std::size_t payer, Duration from, int denomination, int coins) {
        auto& numbers = held_[{payer, denomination}];
        for (int coin = 0; coin < coins; ++coin, numbers.pop_back()) {
            record.seen.deposits.push_back({from + seconds(coin), 0, kind(denomination), numbers.back()});
            record.payers.push_back(payer);
        }
    }

    void reverse_coins(std::size_t member) { std::ranges::reverse(held_[{member, 1}]); }

    void rotate(bool shows_numbers = false) {
        record.seen.rotation = seconds(1000);
        for (auto const& [owner, numbers] : held_) {
            for (auto const number : numbers) {
                record.seen.returns.push_back({seconds(1001), owner.first, kind(owner.second),
                                               shows_numbers ? std::optional(number) : std::nullopt});
            }
        }
    }

    [[nodiscard]] static sim::CoinKind kind(int denomination) { return {true, denomination, 16}; }

    sim::SolvedRecord record;

private:
    std::map<std::pair<std::size_t, int>, std::vector<std::uint16_t>> held_;
};

/// In whole percent.
long rate_of(sim::Guesses const& guesses, std::string_view guesser) {
    auto const found = std::ranges::find(guesses.rates, guesser, &sim::GuessRate::guesser);
    REQUIRE(found != guesses.rates.end());
    return std::lround(100 * found->share.value());
}

TEST_CASE("a curious bank without a clue is right by chance, whoever pays") {
    TenHolders members;
    members.pay(GENERATE(1, 5, 10), seconds(100), 1, 20);
    auto const guesses = sim::trace(members.record).before_rotation;
    for (auto const* const guesser :
         {"chance", "last_withdrawal", "last_request", "odd_requests", "sales", "returns", "amounts", "combined"}) {
        CHECK(rate_of(guesses, guesser) == 10);
    }
}

TEST_CASE("a curious bank notices each thing that a buyer does and the idle do not") {
    TenHolders members;
    auto& seen = members.record.seen;
    members.pay(3, seconds(100), 1, 20);
    for (std::size_t turn = 0; turn < 100; ++turn) {
        seen.requests.push_back({seconds(1 + 6 * turn), 1 + turn % 10, 0});
    }
    REQUIRE(rate_of(sim::trace(members.record).before_rotation, "combined") == 10);

    std::string_view guesser = "odd_requests";
    SECTION("a withdrawal") {
        seen.withdrawals.push_back({seconds(99), 3, TenHolders::kind(1)});
        CHECK(rate_of(sim::trace(members.record).before_rotation, "last_withdrawal") == 100);
    }
    SECTION("making change") {
        seen.returns.push_back({seconds(105), 3, TenHolders::kind(4), std::nullopt});
    }
    SECTION("a request out of turn") {
        seen.requests.insert(seen.requests.begin() + 17, {seconds(99), 3, 0});
    }
    SECTION("selling what it has bought") {
        guesser = "sales";
        seen.deposits.push_back({seconds(130), 3, TenHolders::kind(4), 0});
        members.record.payers.push_back(7);
    }
    auto const guesses = sim::trace(members.record).before_rotation;
    CHECK(rate_of(guesses, guesser) >= 95);
    CHECK(rate_of(guesses, "combined") >= 95);
}

TEST_CASE("after a rotation a curious bank matches what returns leave out with bursts of deposits") {
    TenHolders members;
    members.pay(2, seconds(100), 1, 10);
    members.pay(5, seconds(300), 1, 30);
    members.rotate();
    auto const [before, after] = sim::trace(members.record);
    CHECK(rate_of(before, "combined") == 10);
    CHECK(rate_of(after, "returns") == 75);
    CHECK(rate_of(after, "amounts") == 100);
    CHECK(rate_of(after, "told_totals") == 100);
    CHECK(rate_of(after, "buyers_found") == 100);
}

TEST_CASE("a curious bank beats the totals if buyers pay the same sum in different coins") {
    TenHolders members;
    members.pay(2, seconds(100), 1, 16);
    members.pay(5, seconds(300), 4, 4);
    members.rotate();
    auto const after = sim::trace(members.record).afterwards;
    CHECK(rate_of(after, "told_totals") == 50);
    CHECK(rate_of(after, "told_denominations") == 100);
    CHECK(rate_of(after, "combined") == 100);
}

TEST_CASE("a curious bank learns from the numbers of returned coins") {
    bool const shows_numbers = GENERATE(false, true);
    TenHolders members;
    members.pay(2, seconds(100), 1, 8);
    members.reverse_coins(5);
    members.pay(5, seconds(108), 1, 8);
    members.rotate(shows_numbers);
    auto const after = sim::trace(members.record).afterwards;
    CHECK(rate_of(after, "returns") == (shows_numbers ? 100 : 50));
    CHECK(rate_of(after, "told_denominations") == 50);
}

TEST_CASE("a curious bank is refused where it could see nothing") {
    auto const text = std::string(small_crowd) + "[curious_bank]\nrotate_at = '5m'\n";
    require_refused(sim::parse_scenario(text, "s.toml", {{"regime", "tit-for-tat"}}), "needs a paid regime");
    require_refused(sim::parse_scenario(text, "s.toml", {{"class.many.count", "500"}}), "from 2 to 500 peers");
    require_refused(sim::parse_scenario(text, "s.toml", {{"duration", "4m"}}), "curious_bank.rotate_at");
    require_refused(sim::parse_scenario(small_crowd, "s.toml", {{"curious_bank.buyers", "1"}}), "is missing");
    require_refused(sim::check_playable(or_throw(sim::parse_scenario(text, "s.toml"))), "curious_bank");
}

TEST_CASE("a curious bank traces the first release's wallets, and not today's") {
    auto const scenario = or_throw(sim::load_scenario(std::filesystem::path(QUID_SCENARIOS) / "curious-bank.toml",
                                                      {{"class.slow.count", "4"},
                                                       {"class.medium.count", "4"},
                                                       {"class.fast.count", "4"},
                                                       {"curious_bank.buyers", "3"},
                                                       {"curious_bank.begin_over", "3m"},
                                                       {"curious_bank.rotate_at", "8m"},
                                                       {"duration", "16m"}}));
    auto const results = or_throw(sim::simulate(scenario, 1));
    auto const summary = sim::summarise(scenario, results);
    auto const chance = figure(summary, "traced/before/chance");
    REQUIRE(figure(summary, "traced/before/coins") > 100);
    CHECK(std::abs(chance - 1.0 / 15) < 1e-6);
    // With three buyers, a guesser that names one member at random is far above chance in one run of five.
    std::array const runs{summary, sim::summarise(scenario, or_throw(sim::simulate(scenario, 2))),
                          sim::summarise(scenario, or_throw(sim::simulate(scenario, 3)))};
    for (std::string const guesser : {"last_withdrawal", "last_request", "odd_requests", "returns", "combined"}) {
        double sum = 0;
        for (auto const& run : runs) {
            sum += figure(run, "traced/before/" + guesser);
        }
        CHECK(sum / runs.size() <= 2 * chance);
    }
    CHECK(figure(summary, "traced/after/combined") <= figure(summary, "traced/after/told_totals"));
    // Returns tell the bank as much as this, so it has seen all of them.
    CHECK(figure(summary, "traced/after/amounts") == figure(summary, "traced/after/told_denominations"));

    CHECK(figure(summary, "traced_first_release/before/combined") > 0.6);
    CHECK(figure(summary, "traced_first_release/after/buyers_found") == 1);
    CHECK(sim::run_report(scenario, results, summary).html().find("last_withdrawal") != std::string::npos);
}

} // namespace
} // namespace quid::test
