#include "checks.hpp"

#include "quid/cashlib/wallet/wallet.hpp"
#include "quid/tests/support/disputed_trade.hpp"

namespace quid::test {
namespace {

/// The wallet of a stopped daemon, to be misused by hand against the real servers.
struct BorrowedWallet {
    explicit BorrowedWallet(MemberDaemon& owner) {
        owner.stop();
        wallet = must(wallet::Wallet::open(owner.dir() / "wallet.db", links));
        REQUIRE(eventually([&] { return wallet->maintain(wall_clock()) > wall_clock(); }));
    }

    services::ServerLinks links;
    std::unique_ptr<wallet::Wallet> wallet;
};

} // namespace

TEST_CASE("A separate arbiter awards the coins of a buyer who never pays") {
    using namespace std::chrono_literals;
    SeparateArbiter arbiter;
    LocalCommunity community({.windows = {15s, 2s}, .arbiter = &arbiter});
    REQUIRE_FALSE(exists(community.dir() / "arbiter.db"));
    auto& seller = community.add_member(0);
    auto& buyer = community.add_member(100);
    buyer.add(seller.seed(write_noise(seller / "paid.bin", mib)), seller, {"--wait"});
    REQUIRE(payments_settle({&buyer, &seller}));
    {
        BorrowedWallet selling(seller);
        std::optional<BorrowedWallet> buying(buyer);
        TicketBookId const book_id{random_value<SessionId>()};
        Memo const memo{TradeKind::buy, random_value<TorrentId>(), "unpaid.bin"};
        auto const book = must(selling.wallet->issue_tickets(book_id, Credits{5}, 0));
        tl::expected<OwnSetup, Shortage> setup;
        REQUIRE(eventually([&] {
            buying->wallet->maintain(wall_clock());
            return (setup = buying->wallet->make_setup(wall_clock(), book_id.session, book, Credits{5}, memo))
                .has_value();
        }));
        must(selling.wallet->check_setup(setup->encoded, book_id, book));
        auto const deadline = arbiter_date(selling.links, selling.wallet->parameters()->arbiter.server) + 15s;
        DisputedTrade const trade(*setup, deadline, EncryptedLot(23));
        must(buying->wallet->bind_contract(setup->facts.id, trade.id(), deadline));
        buying.reset();

        auto const ask = [&, server = selling.wallet->parameters()->arbiter.server](DisputeRequest const& request) {
            return selling.links.ask_arbiter(server, request);
        };
        auto const drawn =
            must(ask(trade.claim(trade.pass(*selling.wallet, wall_clock(), PassScope::seller_at_arbiter))));
        for (auto const position : std::get<ClaimProgress>(drawn).missing) {
            must(ask(trade.show(position)));
        }
        // The buyer's coins stay tied up for as long as it cannot read the verdict.
        arbiter.stop(SIGKILL);
        buyer.start();
        auto const pending = buyer.quid_json({"disputes"});
        REQUIRE(pending.size() == 1);
        REQUIRE(pending[0].at("stage") == "held");
        REQUIRE(pending[0].at("amount") == 5);
        REQUIRE(pending[0].at("ends") >= std::chrono::system_clock::to_time_t(deadline));
        REQUIRE(buyer.quid({"disputes"}).find("unpaid.bin") != std::string::npos);
        require_total(buyer, 99);

        arbiter.start();
        REQUIRE(eventually([&] { return std::holds_alternative<Award>(must(ask(trade.collect()))); }));
        auto const award = std::get<Award>(must(ask(trade.collect())));
        must(selling.wallet->receive(wall_clock(), setup->encoded, book_id, award, memo));
    }
    seller.start();
    REQUIRE(payments_settle({&buyer, &seller}));
    require_total(buyer, 94);
    require_total(seller, 6);
    REQUIRE(buyer.quid_json({"history"}).back().at("kind") == "dispute paid");
    REQUIRE(seller.quid_json({"history"}).back().at("kind") == "dispute earned");
    REQUIRE(buyer.quid_json({"disputes"}).empty());
    REQUIRE(community.audit().at("disputes").is_null());
    REQUIRE(arbiter.stop().status == 0);
}

TEST_CASE("A double spender is revoked until the operator pardons it") {
    // Seller and copy read the arbiter's clock on either side of an outage, and must still agree on a deadline.
    LocalCommunity community({.windows = {std::chrono::minutes(10), std::chrono::seconds(1)}});
    auto& seller = community.add_member(0);
    auto& cheat = community.add_member(20);
    REQUIRE(eventually([&] { return cheat.credits("coins") == 16; }));
    auto const first = seller.seed(write_noise(seller / "first.bin", 3 * mib));
    auto const second = seller.seed(write_noise(seller / "second.bin", 3 * mib));
    auto const third = seller.seed(write_noise(seller / "third.bin", mib));

    // A copy from since the last visit looks like the original, as long as the original's coins are not deposited.
    cheat.quid({"wallet"});
    community.stop();
    cheat.quid({"wallet"});
    MemberDaemon twin(Daemon::Start::later);
    copy(cheat.dir(), twin.dir(), std::filesystem::copy_options::recursive);
    cheat.add(first, seller, {"--wait"});
    REQUIRE(eventually([&] { return seller.credits("undeposited") == 3; }));
    cheat.stop();

    seller.process().signal(SIGSTOP);
    community.start();
    twin.start();
    // The first refresh may end before the wallet has read the bank's feed.
    twin.quid({"wallet"});
    twin.quid({"wallet"});
    community.stop();
    seller.process().signal(SIGCONT);
    twin.add(second, seller, {"--wait"});
    REQUIRE(eventually([&] { return seller.credits("undeposited") == 6; }));
    twin.stop();
    community.start();

    REQUIRE(eventually([&] { return seller.credits("undeposited") == 0; }));
    require_total(seller, 6);
    REQUIRE(community.audit().at("double_spends") >= 2);
    REQUIRE(community.quid_json({"bank", "accounts"})[1].at("state") == "revoked");
    community.quid({"bank", "grant", "2", "--credit", "50"});
    twin.start();
    REQUIRE(eventually([&] { return twin.quid_json({"wallet"}).at("frozen") == true; }));

    // The seller forgives the cheat, so that only the revocation is left.
    REQUIRE(eventually([&] { return !seller.call("bans-get").at("bans").empty(); }));
    seller.quid({"unban", "all"});
    twin.add(third, seller);
    REQUIRE(eventually([&] { return twin.quid({"list"}).find("frozen") != std::string::npos; }));
    REQUIRE(twin.torrent("third.bin").at("progress") == 0);

    community.quid({"bank", "pardon", "2"});
    REQUIRE(progresses_to(twin, "third.bin", 1));
    REQUIRE(eventually([&] { return seller.credits("total") == 7 && seller.credits("undeposited") == 0; }));
    REQUIRE(eventually([&] { return twin.credits("total") == 20 + 50 - 7; }));
    require_total(twin, 20 + 50 - 7);
}

} // namespace quid::test
