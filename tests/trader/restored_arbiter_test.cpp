#include "one_lot.hpp"

#include "quid/cashlib/arbiter/clock.hpp"
#include "quid/cashlib/arbiter/store.hpp"

namespace quid::test {
namespace {

using namespace std::chrono_literals;

TEST_CASE("running members go on by themselves after the arbiter is restored from yesterday's copy") {
    Bazaar bazaar({.pieces = 32});
    auto const file = bazaar.economy.folder / "arbiter.db";
    auto const backup = bazaar.economy.folder / "backup.db";
    auto const backed_up = bazaar.now();
    bazaar.arbiter->store_time(backed_up, backed_up);
    bazaar.arbiter.reset();
    copy_file(file, backup);
    bazaar.restart_arbiter();

    auto& seller = bazaar.add(0).seeding();
    auto& buyer = bazaar.add(100).start();
    bazaar.skip(24h);
    bazaar.run_for(2min);

    bazaar.arbiter.reset();
    copy_file(backup, file, std::filesystem::copy_options::overwrite_existing);
    bazaar.restart_arbiter();
    arbiter::Clock clock(bazaar.now(), backed_up, Duration::max());
    auto const server_time = [&] {
        if (bazaar.arbiter->waits_for_wallets(bazaar.now(), bazaar.now())) {
            clock.skip_to(bazaar.now());
            return backed_up;
        }
        auto const time = clock.tick(bazaar.now(), bazaar.arbiter->stored_time().value());
        bazaar.arbiter->store_time(time, bazaar.now());
        return time;
    };
    bazaar.economy.arbiter_feed = [&](ByteView request) {
        return bazaar.arbiter->answer_reader(server_time(), bazaar.now(), request);
    };
    buyer.courier =
        seller.courier = [&](DisputeRequest const& request) { return bazaar.arbiter->answer(server_time(), request); };

    SECTION("when one of them has the new date, and the other not yet") {
        (GENERATE(false, true) ? buyer : seller).wallet.settle();
        bazaar.run_for(1s);
        REQUIRE(buyer.wallet->standing().arbiter_date != seller.wallet->standing().arbiter_date);
        bazaar.connect(buyer, seller);
        REQUIRE(bazaar.run_until([&] { return buyer.is_complete(); }, 1min));
    }
    SECTION("and a seller wins its claim against a buyer that does not pay") {
        bazaar.run_for(31s);
        buyer.filter_messages = withhold<Payment>;
        buyer.filter_requests = omit_all;
        bazaar.connect(buyer, seller);
        REQUIRE(bazaar.run_until([&] { return buyer.is_complete(); }));
        REQUIRE(bazaar.run_until([&] { return seller.total() == 32; }, 3h));
        buyer.filter_requests = {};
    }
    bazaar.close();
    CHECK(bazaar.arbiter->last_gap());
    CHECK(seller.total() == 32);
    CHECK(buyer.total() == 68);
    CHECK(buyer.bans.empty());
    CHECK(seller.bans.empty());
    require_at_rest(bazaar, buyer);
    require_at_rest(bazaar, seller);
}

} // namespace
} // namespace quid::test
