// Catch2 v3, with the names that the tests know from v2. Its own `Contains`, which searches a range, is left out.
#pragma once

#include <catch2/catch_approx.hpp>
#include <catch2/catch_get_random_seed.hpp>
#include <catch2/catch_session.hpp>
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_all.hpp>
#include <catch2/matchers/catch_matchers_exception.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_predicate.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <catch2/matchers/catch_matchers_vector.hpp>

namespace Catch {
namespace Matchers {

inline StringContainsMatcher Contains(std::string const& part, CaseSensitive cases = CaseSensitive::Yes) {
    return ContainsSubstring(part, cases);
}

} // namespace Matchers

using namespace Matchers;

inline std::uint32_t rngSeed() {
    return getSeed();
}

} // namespace Catch

using Catch::Approx;
