#include "home.hpp"

#include <future>

namespace quid::test {

TEST_CASE_METHOD(Home, "A gift that is raced from several machines is paid once") {
    auto& giver = community.add_member(200);
    auto& receiver = community.add_member(0);
    auto& laptop = link_to(receiver);
    auto& stranger = community.add_member(0);
    await_coins(giver, 100);

    for (int race = 1; race <= 4; ++race) {
        auto const link = link_in(giver.quid({"send", "10"}));
        std::vector<std::future<Outcome>> runners;
        for (auto const* const member : {&receiver, &laptop, race > 2 ? &stranger : &receiver}) {
            runners.push_back(std::async([=] { return member->try_quid({"receive", link}); }));
        }
        if (race == 4) {
            runners.push_back(std::async([&] { return giver.try_quid({"take-back", "4"}); }));
        }
        int winners = 0;
        for (auto& runner : runners) {
            auto const outcome = runner.get();
            outcome.status == 0 ? void(++winners) : require_one_line(outcome, "already been");
        }
        CHECK(winners == 1);
    }
    std::int64_t sum = 0;
    for (auto const* const member : {&giver, &receiver, &stranger}) {
        sum += member->quid_json({"wallet"}).at("total").get<std::int64_t>();
    }
    CHECK(sum == 200);
    require_no_blame({&giver, &receiver, &laptop, &stranger});
}

TEST_CASE_METHOD(Home, "A gift is listed, outlasts kills, can be taken back, and opens an account if that is allowed") {
    auto& giver = community.add_member(200);
    require_one_line(giver.try_quid({"send", "201"}), "up to 200");
    CHECK(giver.try_quid({"send", "0"}).status == 2);
    CHECK(giver.try_quid({"send", "ten"}).status == 2);
    require_one_line(giver.try_quid({"receive", community.invite(1)}), "no gift");
    auto const first = link_in(giver.quid({"send", "50"}));
    require_one_line(giver.try_quid({"receive", first.substr(0, first.size() - 1)}), "mistyped");

    giver.restart(SIGKILL);
    community.stop(SIGKILL);
    CHECK(giver.try_quid({"send", "1"}).status == 1);
    CHECK(giver.quid_json({"gifts"}).size() == 1);
    CHECK(giver.quid_json({"gifts"}).at(0).at("link") == first);
    community.start();
    CHECK_THAT(giver.quid({"take-back", "1"}), Contains("50 credits"));
    require_total(giver, 200);

    auto& newcomer = machines.emplace_back();
    require_one_line(giver.try_quid({"send", "60", "--invite"}), "does not let");
    community.quid({"bank", "member-invites", "on", "--least", "60", "--fee", "20"});
    require_total(giver, 200);
    auto const invite = link_in(giver.quid({"send", "60", "--invite"}));
    require_one_line(newcomer.try_quid({"join", first}), "taken back");
    CHECK_THAT(newcomer.quid({"join", " <" + invite + ">\r\n"}), Contains("40 credits") && Contains("recovery phrase"));
    CHECK(giver.quid_json({"gifts", "--check"}).at(1).at("state") == "received");
    require_total(giver, 140);
    CHECK(community.audit().at("granted") == 200);
    CHECK(community.quid_json({"bank", "accounts"}).size() == 2);
    require_no_blame({&giver, &newcomer});
}

} // namespace quid::test
