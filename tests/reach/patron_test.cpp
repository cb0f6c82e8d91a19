#include "internet.hpp"

#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {

TEST_CASE("A patron pays a seeder behind a NAT", "[.][namespaces]") {
    bool const patron_is_open = GENERATE(true, false);
    Internet const internet;
    HomeRouter const one(internet, 10);
    HomeRouter const other(internet, 20);
    Resident keeper(internet, one, 2);
    auto patron = patron_is_open ? Resident(internet, 30) : Resident(internet, other, 2);
    auto const file = write_noise(keeper->downloads() / "rarity", 1 << 20);
    keeper->create(file);
    keeper->quid({"publish", "1"});
    std::string const hash = keeper->field(1, "hashString");

    patron->quid({"patron", "add", hash});
    patron->quid({"patron", "on", "--budget", "20", "--every", "365d"});
    // The second round goes by the stored metadata. A busy machine may need more tries, which cost nothing.
    int paid_rounds = 0;
    REQUIRE(eventually(
        [&] {
            paid_rounds += patron->try_quid({"patron", "round", hash}).status == 0 ? 1 : 0;
            return paid_rounds == 2;
        },
        3 * patience));
    keeper->await(1, "earned", 12);
}

} // namespace quid::test
