#include "quid/simnet/simulation.hpp"

#include "quid/simnet/paid/paid_client.hpp"
#include "quid/simnet/plain/plain_client.hpp"

#include <sqlite3.h>

namespace quid::sim {
namespace {

/// SQLite counts its memory under one lock, which runs on several threads would fight over. It refuses the change once
/// the process has opened a store, and then runs are only slower.
void stop_counting_sqlite_memory() {
    [[maybe_unused]] static int const once = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

Results simulate_unpaid(World& world, Progress const& progress) {
    world.make_client = make_plain_client;
    world.run(progress);
    auto results = world.results();
    // The far ends of the connections have yet to close.
    while (world.clock.step(Instant::max())) {
    }
    return results;
}

Results simulate_paid(World& world, Progress const& progress) {
    stop_counting_sqlite_memory();
    Community community(world);
    world.make_client = [&](Peer& peer) { return std::make_unique<PaidClient>(peer, community); };
    world.run(progress);
    auto const money = community.wind_up();
    auto results = world.results();
    results.money = money;
    if (community.curious_bank) {
        results.curiosity = community.curious_bank->guess(world.dice.fork());
    }
    return results;
}

} // namespace

Result<Results> simulate(Scenario const& scenario, std::uint64_t seed, Progress const& progress) {
    if (scenario.economy) {
        return fail("{} describes an economy, and no swarm", scenario.name);
    }
    World world(scenario, seed);
    auto results = scenario.is_paid() ? simulate_paid(world, progress) : simulate_unpaid(world, progress);
    results.seed = seed;
    QUID_CHECK(results.money.value_or(MoneyAudit()).check());
    return results;
}

} // namespace quid::sim
