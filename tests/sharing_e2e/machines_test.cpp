#include "home.hpp"

namespace quid::test {

TEST_CASE_METHOD(Home, "A desktop spends what its seedbox has earned, and then removes it") {
    auto& seedbox = community.add_member(0);
    auto& desktop = link_to(seedbox);
    auto& other = community.add_member(100);
    other.add(seedbox.seed(write_noise(seedbox / "sold", 6 * mib)), seedbox, {"--wait"});
    REQUIRE(payments_settle({&other, &seedbox}));
    CHECK(desktop.quid_json({"machines"}).size() == 2);
    require_one_line(desktop.try_quid({"link"}), "first machine");
    require_one_line(desktop.try_quid({"unlink", "1"}), "cannot be removed");
    seedbox.stop();

    auto const bought = write_noise(other / "bought", 6 * mib);
    desktop.add(other.seed(bought), other, {"--wait"});
    CHECK(contents_of(desktop.downloads() / "bought") == contents_of(bought));
    seedbox.start();
    REQUIRE(payments_settle({&other, &seedbox, &desktop}));
    require_total(desktop, 0);
    require_no_blame({&seedbox, &desktop, &other});

    require_one_line(seedbox.try_quid({"unlink", "3"}), "no machine 3");
    seedbox.quid({"unlink", "2"});
    CHECK(seedbox.quid_json({"machines"}).size() == 1);
    CHECK(eventually([&] { return desktop.quid_json({"wallet"}).at("removed") == true; }));
}

TEST_CASE_METHOD(Home, "Two machines of one account buy at once, with kills and the bank down, and nobody is blamed") {
    auto& seller = community.add_member(0);
    auto& first = community.add_member(400);
    await_coins(first, 200);
    auto& second = link_to(first);
    // The second needs more than the account holds, and so coins of the first.
    auto const small = write_noise(seller / "small", 8 * mib);
    auto const large = write_noise(seller / "large", 24 * mib);
    for (auto const& [machine, file] : {std::pair(&first, small), std::pair(&second, large)}) {
        machine->limit_download(2000);
        machine->add(seller.seed(file, {"--price", "8192"}), seller, {"--max-price", "8192", "--budget", "400"});
    }
    REQUIRE(progresses_to(second, "large", 0.1));
    first.restart(SIGKILL);
    community.stop(SIGKILL);
    second.restart(SIGKILL);
    community.start();
    REQUIRE(progresses_to(second, "large", 0.3));
    community.stop(SIGKILL);
    first.restart(SIGKILL);
    community.start();
    second.restart(SIGKILL);

    for (auto const* const machine : {&first, &second}) {
        machine->limit_download(0);
    }
    // `quid wallet` visits the bank, which spares the test a minute for each handover.
    REQUIRE(eventually(
        [&] {
            std::ignore = first.quid({"wallet"});
            return first.torrent("small").at("progress") == 1 && second.torrent("large").at("progress") == 1;
        },
        2 * patience));
    CHECK(contents_of(first.downloads() / "small") == contents_of(small));
    CHECK(contents_of(second.downloads() / "large") == contents_of(large));
    // The seller may have yet to collect an award, and all three may still be withdrawing.
    auto const all_credit = [&] {
        auto const at_first = first.quid_json({"wallet"});
        auto const at_second = second.quid_json({"wallet"});
        auto const figure = [](Json const& wallet, char const* name) { return wallet.at(name).get<std::int64_t>(); };
        return figure(at_first, "total") + figure(at_second, "coins") + figure(at_second, "promised") +
               figure(seller.quid_json({"wallet"}), "total");
    };
    CHECK(eventually([&] { return all_credit() == 400 && seller.credits("undeposited") == 0; }));
    require_no_blame({&first, &second, &seller});
}

} // namespace quid::test
