// Honest members, and a bank that is restored from a backup.
#include "restorable.hpp"

#include "quid/model/model_scheme.hpp"

namespace quid::test {

TEST_CASE_METHOD(BackedUp, "a restored bank gets back grants, purses and deposits, whoever comes first") {
    grant(buyer, 2000);
    for (int i = 0; i < 5; ++i) {
        trade(buyer, seller, 60);
    }
    auto const before = bank->audit();
    restore_bank();
    REQUIRE(bank->audit().granted == Credits{1000});

    (GENERATE(false, true) ? buyer : seller).settle();
    require_recovered({&buyer, &seller});
    CHECK(total(buyer) == 2700);
    CHECK(total(seller) == 300);
    CHECK(bank->audit().deposits == before.deposits);
    CHECK(bank->audit().balances == before.balances);
    CHECK(gaps().size() == 1);
    CHECK(cost_of_gaps() == 0);
    CHECK(lines_of(buyer, LineKind::restored) == 0);
    CHECK(lines_of(seller, LineKind::restored) == 0);

    grant(buyer, 2000);
    trade(buyer, seller, 7);
    require_recovered({&buyer, &seller});
}

TEST_CASE_METHOD(BackedUp, "a bank that has lost nothing admits no gap") {
    grant(buyer, 500);
    trade(buyer, seller, 9);
    back_up();
    restore_bank();
    // A clock that is set back makes no grant look lost.
    now -= 10min;
    grant(buyer, 500);
    now += 20min;
    grant(buyer, 1);
    require_recovered({&buyer, &seller});
    CHECK(gaps().empty());
}

TEST_CASE_METHOD(BackedUp, "a lost grant comes back once, also beside a new one") {
    grant(seller, 7);
    restore_bank();
    std::int64_t const again = GENERATE(3, 7, 12);
    grant(seller, again);
    require_recovered({&buyer, &seller});
    CHECK(total(seller) == 7 + again);
    CHECK(lines_of(seller, LineKind::grant) == 7 + again);
}

TEST_CASE_METHOD(BackedUp, "a large new deposit does not hide a small lost one") {
    buyer.settle();
    pay(buyer, seller, 1);
    // The seller reads no feed after its deposit, so only its slips show what is lost.
    seller.intercept = [&](ByteView request) -> Result<Bytes> {
        return order_in<bank::Deposit>(request) ? bank->answer(now, request) : Result<Bytes>(fail_for_now("away"));
    };
    seller.settle();
    seller.intercept = {};
    REQUIRE(bank->audit().deposits == 1);
    pay(buyer, seller, 8);
    restore_bank();
    require_recovered({&seller, &buyer});
    CHECK(total(seller) == 9);
}

TEST_CASE_METHOD(BackedUp, "members come back a week later to a bank that has served others") {
    auto& idle = add_member(0);
    back_up();
    auto const early_invite = invite(40);
    auto& joiner = add_wallet();
    must(joiner->join(now, early_invite));
    grant(joiner, 600);
    trade(joiner, seller, 21);
    idle.settle();
    auto const lost_number = joiner->status().number;
    restore_bank();

    auto& newcomer = add_member(0);
    REQUIRE(newcomer->status().number == lost_number);
    for (int i = 0; i < 4; ++i) {
        trade(buyer, newcomer, 21);
    }
    REQUIRE(gaps().empty());
    idle.settle();
    CHECK(gaps().size() == 1);

    now += std::chrono::weeks(1);
    require_recovered({&seller, &joiner, &buyer, &newcomer, &idle});
    CHECK(joiner->status().number == lost_number + 1);
    CHECK(total(joiner) == 619);
    CHECK(total(seller) == 21);
    CHECK(gaps().size() == 1);
    trade(joiner, seller, 2);
    CHECK(total(seller) == 23);
}

TEST_CASE_METHOD(BackedUp, "an invite that was used in the gap counts as used") {
    auto const link = invite(50);
    back_up();
    auto& joiner = add_wallet();
    must(joiner->join(now, link));
    joiner.settle();
    restore_bank();
    auto& other = add_wallet();
    if (GENERATE(false, true)) {
        must(other->join(now, link));
        require_recovered({&buyer, &seller, &joiner, &other});
    } else {
        require_recovered({&buyer, &seller, &joiner});
        CHECK_THAT(other->join(now, link).error().message, Catch::Matchers::Contains("already been used"));
    }
    CHECK(total(joiner) == 50);
}

TEST_CASE_METHOD(Restorable, "a gap pays the seller of a buyer who does not come back, and shows what that cost") {
    auto& seller = add_member(0);
    back_up();
    auto& buyer = add_member(1000);
    trade(buyer, seller, 30);
    restore_bank();
    require_content({&seller});
    CHECK(total(seller) == 30);

    // The cost shows in full once all other coins of the key have come back.
    auto& heir = add_wallet();
    must(heir->restore(now, must(seller->community_link()), must(seller->recovery_phrase())));
    require_content({&heir});
    CHECK(total(heir) == 30);
    CHECK(cost_of_gaps() == 30);
    CHECK(bank->kept().empty());

    now += std::chrono::days(30);
    require_recovered({&buyer, &heir});
    CHECK(cost_of_gaps() == 0);
    CHECK(bank->audit().granted == Credits{1000});
}

TEST_CASE_METHOD(Restorable, "coins that came before their lost purse are kept, and paid when it comes") {
    auto& seller = add_member(0);
    back_up();
    auto& buyer = add_member(1000);
    seller.settle();
    pay(buyer, seller, 5);
    restore_bank();
    seller.settle();
    REQUIRE(seller->status().kept == Credits{5});

    buyer.settle();
    require_recovered({&buyer, &seller});
    CHECK(bank->kept().empty());
    CHECK(total(seller) == 5);
    now += 1h;
    CHECK_FALSE(bank->needs_new_key(now));
    trade(buyer, seller, 1);
    CHECK(total(seller) == 6);
}

TEST_CASE_METHOD(BackedUp, "a bank can be restored twice") {
    grant(buyer, 1000);
    trade(buyer, seller, 33);
    restore_bank();
    buyer.settle();
    if (GENERATE(false, true)) {
        // It has the first gap, and not the seller's deposits.
        back_up();
    }
    now += 1min;
    grant(buyer, 1000);
    trade(buyer, seller, 11);
    restore_bank();
    require_recovered({&seller, &buyer});
    CHECK(total(buyer) == 2956);
    CHECK(total(seller) == 44);
    CHECK(cost_of_gaps() == 0);
}

TEST_CASE_METHOD(Restorable, "a recovery survives a lost reply, a restart and another restore at any request") {
    auto& buyer = add_member(1000);
    back_up();
    auto& seller = add_member(700);
    trade(buyer, seller, 18);
    grant(seller, 700);
    trade(buyer, seller, 3);
    restore_bank();

    int const failing = GENERATE(range(0, 8));
    bool const restores_again = GENERATE(false, true);
    int asked = 0;
    seller.intercept = [&](ByteView request) -> Result<Bytes> {
        auto reply = bank->answer(now, request);
        bool const counts = is_request<bank::Reminder>(request) || is_request<Signed<bank::Replay>>(request);
        asked += counts && asked <= failing ? 1 : 0;
        return asked > failing ? fail_for_now("lost") : Result<Bytes>(reply);
    };
    seller.settle();
    seller.intercept = {};
    seller.restart();
    if (restores_again) {
        restore_bank();
    }
    require_recovered({&seller, &buyer});
    CHECK(total(seller) == 1421);
}

TEST_CASE_METHOD(BackedUp, "a backup from the middle of a recovery loses nothing") {
    for (std::size_t i = 0; i < 2 * bank::max_replayed_orders + 1; ++i) {
        trade(buyer, seller, 1);
    }
    restore_bank();
    int replays = 0;
    seller.intercept = [&](ByteView request) -> Result<Bytes> {
        bool const is_replay = is_request<Signed<bank::Replay>>(request);
        replays += is_replay ? 1 : 0;
        if (is_replay && replays > 1 && replays < 4) {
            replays == 2 ? back_up("midway") : restore_bank("midway");
        }
        return bank->answer(now, request);
    };
    require_recovered({&seller, &buyer});
    CHECK(total(seller) == 2 * bank::max_replayed_orders + 1);
}

TEST_CASE_METHOD(BackedUp, "a member that was restored from its phrase in the gap neither gains nor loses") {
    grant(buyer, 1000);
    trade(buyer, seller, 25);
    auto& heir = add_wallet();
    must(heir->restore(now, must(buyer->community_link()), must(buyer->recovery_phrase())));
    heir.settle();
    buyer.settle();
    REQUIRE(buyer->status().superseded);
    auto const held = heir->status().held;
    REQUIRE(held > Credits{});
    restore_bank();

    bool const old_folder_comes = GENERATE(false, true);
    if (old_folder_comes) {
        buyer.restart();
        buyer.settle();
        CHECK(buyer->status().superseded);
    }
    require_recovered({&heir, &seller});
    CHECK(total(heir) == 1975);
    CHECK(heir->status().held == held);
    CHECK(cost_of_gaps() == 0);

    pass_windows();
    auto& next_heir = add_wallet();
    must(next_heir->restore(now, must(heir->community_link()), must(heir->recovery_phrase())));
    require_recovered({&next_heir, &seller});
}

TEST_CASE_METHOD(BackedUp, "purses of the gap are listed again for a later restore from the phrase") {
    grant(buyer, 1000);
    trade(buyer, seller, 25);
    restore_bank();
    require_recovered({&buyer, &seller});
    auto& heir = add_wallet();
    must(heir->restore(now, must(buyer->community_link()), must(buyer->recovery_phrase())));
    require_recovered({&heir, &seller});
    CHECK(total(heir) == 1975);
}

TEST_CASE_METHOD(BackedUp, "purses are paid for even if another folder has used their numbers since") {
    grant(seller, 700);
    auto const in_coins = seller->balance().coins;
    restore_bank();
    auto& heir = add_wallet();
    must(heir->restore(now, must(seller->community_link()), must(seller->recovery_phrase())));
    grant(heir, 700);
    REQUIRE(heir->balance().coins > Credits{});
    trade(buyer, heir, 1);

    // The old folder reads a feed that tells it nothing, until another member's slips bring out the gap.
    must(
        decode<bank::Reply>(bank->answer(now, encode(bank::Request(bank::Reminder{.order = kept_by(seller).back()})))));
    REQUIRE(gaps().size() == 1);
    Cheat const old_folder(*this, seller);
    for (auto const& kept : kept_by(seller)) {
        REQUIRE(std::holds_alternative<Signed<bank::Slip>>(
            old_folder.ask(sign(old_folder.keys.request_key,
                                bank::Replay{kept.slip, verifying_key(old_folder.keys.request_key), {}, {}, {kept}}))));
    }
    require_content({&heir, &buyer});
    CHECK(total(heir) + count(in_coins) == 1401);
    grant(heir, 700);
    require_content({&heir});
}

TEST_CASE_METHOD(BackedUp, "a move to a new phrase that fell into the gap is made again") {
    auto& mover = GENERATE(false, true) ? add_member(500) : buyer;
    trade(mover, seller, 5);
    auto const before = total(mover);
    auto const old_phrase = must(mover->recovery_phrase());
    auto const phrase = must(mover->begin_move(now));
    mover.settle();
    REQUIRE(must(mover->recovery_phrase()) == phrase);
    restore_bank();

    require_content({&mover, &seller, &buyer});
    CHECK(total(mover) == before);
    CHECK(cost_of_gaps() == 0);
    CHECK_FALSE(add_wallet()->restore(now, must(mover->community_link()), old_phrase));
    pass_windows();
    trade(mover, seller, 1);
    require_content({&mover, &seller});
}

TEST_CASE_METHOD(BackedUp, "the coins of a key that was made in the gap are taken, and the key is replaced") {
    trade(buyer, seller, 3);
    bank->rotate_key(now, model_bank_key(1));
    auto& joiner = add_member(1000);
    trade(joiner, seller, 20);
    restore_bank();
    REQUIRE(bank->parameters().version == 1);

    require_recovered({&seller, &joiner, &buyer});
    REQUIRE(bank->parameters().version == 2);
    trade(joiner, seller, 6);
    CHECK(total(seller) == 29);
    grant(joiner, 1000);
    now += 1min;
    REQUIRE(bank->rotate_key_if_due(now, model_bank_key(2)));

    // Its feeds begin at places that are lost, and its purses are under a key whose proof is.
    auto& heir = add_wallet();
    must(heir->restore(now, must(joiner->community_link()), must(joiner->recovery_phrase())));
    auto& newcomer = add_member(500);
    trade(newcomer, seller, 1);
    require_recovered({&seller, &heir, &buyer, &newcomer});
    CHECK(total(heir) == 1974);
    CHECK(newcomer->standing().pass_day);
    CHECK(seller->show_pass(now, PassScope::peer, {}, {}));
}

TEST_CASE_METHOD(BackedUp, "a double spender that was revoked in the gap is revoked again, and no peer is blamed") {
    auto& spender = add_member(1000);
    auto& victim = add_member(0);
    back_up();
    Cheat cheat(*this, spender);
    auto const coin = cheat.free_coin(1);
    for (auto* const paid : {&seller, &victim}) {
        auto const made = cheat.payment(coin, Cheat(*this, *paid));
        open_store(*paid)->add_payments({scheme.random<SessionId>(), 0}, {}, {}, {made});
        paid->settle();
    }
    buyer.settle();
    seller.settle();
    REQUIRE(account_of(*this, spender).revoked);
    auto const earlier = offer(buyer, seller, 2);
    restore_bank();

    SECTION("the seller has heard of the gap") {
        seller.settle();
        REQUIRE(seller->standing().revocation_version == 0);
        auto const checked = seller->check_setup(earlier.setup.encoded, earlier.id, earlier.book);
        CHECK(checked.error().kind == ErrorKind::try_again);
    }
    SECTION("the buyer has heard of the gap") {
        buyer.settle();
        auto const book = must(seller->issue_tickets(earlier.id, Credits{1}, 0));
        CHECK(buyer->make_setup(now, earlier.id.session, book, Credits{1}, {}).error() == Shortage::preparing);
        CHECK(buyer->standing().revocation_version == 0);
    }
    victim.settle();
    CHECK(account_of(*this, spender).revoked);
    trade(buyer, seller, 4);
    CHECK(account_of(*this, seller).balance + seller->balance().coins == Credits{5});
    for (auto* const member : {&buyer, &seller, &victim}) {
        member->settle();
        CHECK((*member)->standing().revocation_version == 1);
        CHECK(fault_of(*member).empty());
    }
    CHECK(bank->audit().is_balanced());
}

TEST_CASE_METHOD(BackedUp, "orders are kept for two weeks, and tell nothing of a purse") {
    trade(buyer, seller, 16);
    auto const kept = kept_by(buyer);
    auto const purses = std::get<bank::PursesPage>(Cheat(*this, buyer).order(bank::PursesRequest{}));
    REQUIRE_FALSE(purses.empty());
    auto const all = to_hex(encode(kept));
    for (auto const& purse : purses) {
        CHECK(all.find(to_hex(purse.withdrawal.salt)) == std::string::npos);
    }

    now += std::chrono::days(13);
    seller.settle();
    CHECK_FALSE(kept_by(seller).empty());
    now += std::chrono::days(2);
    if (GENERATE(false, true)) {
        seller.settle();
        CHECK(kept_by(seller).empty());
    } else {
        restore_bank();
        require_recovered({&seller, &buyer});
        CHECK(total(seller) == 16);
        CHECK_FALSE(kept_by(seller).empty());
    }
}

TEST_CASE_METHOD(Restorable, "a buyer brings the same orders as an idle member") {
    auto& seller = add_member(0);
    back_up();
    auto& busy = add_member(1000);
    auto& idle = add_member(1000);
    for (int i = 0; i < 20; ++i) {
        trade(busy, seller, 1);
    }
    restore_bank();
    std::map<Purser*, std::vector<std::size_t>> sizes;
    for (auto* const member : {&busy, &idle}) {
        member->intercept = [&, member](ByteView request) {
            if (is_request<Signed<bank::Replay>>(request)) {
                sizes[member].push_back(request.size());
            }
            return bank->answer(now, request);
        };
        member->settle();
    }
    CHECK_FALSE(sizes[&idle].empty());
    CHECK(sizes[&busy] == sizes[&idle]);
}

} // namespace quid::test
