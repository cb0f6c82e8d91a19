// The bank's SQL for machines, gifts and closing, on both databases.
#include "household.hpp"

#include "quid/tests/postgres/backends.hpp"

namespace quid::test {

TEST_CASE("machines, gifts and reissues work on each database") {
    Economy economy({.crypto = Crypto::modelled, .database = each_backend()});
    auto const now = economy.now;
    auto registry = economy.bank->registry();
    auto& first = economy.add_member(1000);
    auto& second = economy.add_wallet();
    must(second->join(now, must(first->link_machine(now))));
    second.settle();
    CHECK(second->machines().size() == 2);
    must(first->unlink_machine(now, second_machine));

    must(registry.set_invite_terms(bank::InviteTerms{Credits{50}, Credits{10}}));
    must(first->begin_gift(now, Credits{100}));
    first.settle();
    auto& newcomer = economy.add_wallet();
    must(newcomer->join(now, first->gifts().back().link.value()));
    CHECK(must(first->receive_gift(now, must(registry.reissue(now, number_of(newcomer))).link)) == Credits{90});

    auto const phrase = must(first->begin_move(now));
    first.settle();
    CHECK(must(first->recovery_phrase()) == phrase);
    CHECK(total(first) == 990);
    CHECK(economy.bank->supply(now).accounts == 2);
    CHECK(economy.bank->audit().is_balanced());
}

} // namespace quid::test
