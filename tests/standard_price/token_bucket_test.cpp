#include "quid/base/time.hpp"
#include "quid/base/token_bucket.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {

TEST_CASE("a token bucket gives all or nothing, and fills up with time") {
    constexpr Duration interval{100};
    Instant const start{std::chrono::hours(1)};
    TokenBucket<Instant> bucket(3, interval);
    CHECK_FALSE(bucket.take(start, 4));
    CHECK(bucket.is_full(start));
    CHECK(bucket.take(start, 3));
    CHECK_FALSE(bucket.take(start + interval - Duration(1)));
    CHECK(bucket.take(start + interval));
    bucket.give_back(1);
    CHECK(bucket.is_full(start + 3 * interval));
    CHECK_FALSE(bucket.take(start + 100 * interval, 4));
}

TEST_CASE("a token bucket stays empty until its debt is repaid") {
    constexpr Duration interval{100};
    Instant const start{std::chrono::hours(1)};
    TokenBucket<Instant> bucket(3, interval);
    bucket.charge(start, 5);
    CHECK(bucket.is_empty(start + 2 * interval));
    CHECK_FALSE(bucket.is_empty(start + 2 * interval + Duration(1)));
}

} // namespace quid::test
