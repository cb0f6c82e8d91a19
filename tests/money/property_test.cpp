// Random members, cheats and faults against the invariants.
#include "faults.hpp"
#include "quid/tests/market/market.hpp"

#include <random>

namespace quid::test {
namespace {

class Chaos {
public:
    explicit Chaos(std::uint64_t seed) : economy_({.crypto = Crypto::modelled, .seed = seed}), random_(seed) {
        for (auto& member : members_) {
            member = &economy_.add_member(below(600));
            unsettle(*member);
        }
        cheat_.emplace(economy_, economy_.add_member(100));
        cheats_coin_ = cheat_->free_coin(2);
    }

    void step() {
        auto const buyer = below(members_.size());
        auto const seller = (buyer + 1 + below(members_.size() - 1)) % members_.size();
        std::array<std::function<void()>, 12> const actions{
            [&] { trade(buyer, seller); },
            [&] { trade(buyer, seller); },
            [&] { trade(buyer, seller); },
            [&] { trade(buyer, seller); },
            [&] { (*members_[buyer])->maintain(economy_.now); },
            [&] { members_[buyer]->settle(); },
            [&] { members_[buyer]->settle(); },
            [&] { members_[buyer]->restart(); },
            [&] { deliver_late(); },
            [&] { economy_.now += std::chrono::minutes(below(50)); },
            [&] { cheat(seller); },
            [&] { below(3) == 0 ? lose_disk(buyer) : decide_claims(); },
        };
        actions.at(below(actions.size()))();
        REQUIRE(economy_.bank->audit().is_balanced());
        require_history_adds_up(*members_[buyer]);
    }

    void finish() {
        calm_ = true;
        decide_claims();
        for (int round = 0; round < 3; ++round) {
            economy_.pass_windows();
            std::ranges::for_each(members_, &Purser::settle);
        }
        for (std::size_t i = 0; i < members_.size(); ++i) {
            auto const& member = *members_[i];
            auto const account = account_of(economy_, member);
            INFO("member " << i);
            REQUIRE_FALSE(account.frozen);
            REQUIRE(account.debt == Credits{});
            REQUIRE(member->balance().promised == Credits{});
            REQUIRE(member->balance().account == account.balance);
            REQUIRE(member->balance().total == account.granted + gains_[i]);
            require_history_adds_up(member);
        }
    }

private:
    struct Claim {
        ContractId contract;
        OfferedSetup offer;
        std::size_t buyer;
        std::size_t seller;
    };

    std::int64_t below(std::size_t bound) { return static_cast<std::int64_t>(random_() % bound); }

    /// Loses some requests and replies, holds some requests back, and now and then fails a commit.
    void unsettle(Purser& member) {
        member.intercept = [this](ByteView request) -> Result<Bytes> {
            auto const fate = calm_ ? -1 : below(24);
            if (fate == 0) {
                late_.push_back(to_bytes(request));
            }
            faults_.may_commit = [fate] { return fate != 1; };
            auto reply = [&]() -> Result<Bytes> {
                try {
                    return fate == 0 ? fail_for_now("delayed")
                                     : Result<Bytes>(economy_.bank->answer(economy_.now, request));
                } catch (std::runtime_error const&) {
                    return fail_for_now("the bank crashed");
                }
            }();
            faults_.may_commit = {};
            return fate == 2 ? fail_for_now("the reply was lost") : reply;
        };
    }

    void deliver_late() {
        for (auto const& request : std::exchange(late_, {})) {
            std::ignore = economy_.bank->answer(economy_.now, request);
        }
    }

    void book(Claim const& claim, std::variant<Endorsements, Award> const& payment) {
        auto const& offer = claim.offer;
        must((*members_[claim.seller])->receive(economy_.now, offer.setup.encoded, offer.id, payment, offer.memo));
        gains_[claim.buyer] -= offer.setup.facts.value;
        gains_[claim.seller] += offer.setup.facts.value;
    }

    void trade(std::size_t buyer, std::size_t seller) {
        auto& paying = *members_[buyer];
        if (!(*members_[seller])->issue_tickets({}, Credits{1}, 0)) {
            return;
        }
        auto const offer = economy_.try_offer(paying, *members_[seller], below(2) == 0 ? 1 << below(7) : below(200));
        if (!offer) {
            REQUIRE(offer.error() != Shortage::frozen);
            REQUIRE(offer.error() != Shortage::bad_tickets);
            return;
        }
        must((*members_[seller])->check_setup(offer->setup.encoded, offer->id, offer->book));
        auto const id = offer->setup.facts.id;
        if (auto const ending = below(8); ending > 0) {
            Claim const claim{economy_.sign_contract(paying, *offer), *offer, buyer, seller};
            if (ending == 1) {
                economy_.publish(claim.contract, ClaimState::open);
                claims_.push_back(claim);
            } else if (ending > 2) {
                book(claim, must(paying->spend(economy_.now, id)));
            }
        }
        paying->close_setup(economy_.now, id);
    }

    void decide_claims() {
        for (auto const& claim : std::exchange(claims_, {})) {
            bool const awarded = below(2) == 0;
            economy_.publish(claim.contract, awarded ? ClaimState::awarded : ClaimState::voided);
            if (awarded) {
                book(claim, economy_.award(claim.offer));
            }
        }
    }

    /// The member goes on from its phrase, or from the copy that was made the last time.
    void lose_disk(std::size_t index) {
        calm_ = true;
        decide_claims();
        deliver_late();
        std::ranges::for_each(members_, &Purser::settle);
        auto const& lost = *members_[index];
        auto* next = std::exchange(backups_[index], &economy_.add_copy(*members_[index]));
        if (next == nullptr) {
            next = &economy_.add_wallet();
            must((*next)->restore(economy_.now, must(lost->community_link()), must(lost->recovery_phrase())));
        } else {
            next->intercept = {};
            next->settle();
            if ((*next)->status().superseded) {
                must((*next)->take_over());
            }
        }
        unsettle(*next);
        members_[index] = next;
        calm_ = false;
    }

    /// The cheat pays with its one coin again, and the seller takes it straight to the bank.
    void cheat(std::size_t seller) {
        Cheat const payee(economy_, *members_[seller]);
        gains_[seller] += payee.deposit(cheat_->payment(cheats_coin_, payee)).paid;
    }

    StoreFaults faults_;
    Economy economy_;
    std::mt19937_64 random_;
    std::array<Purser*, 3> members_{};
    std::array<Purser*, 3> backups_{};
    /// What each member should have beyond its grant.
    std::array<Credits, 3> gains_{};
    std::optional<Cheat> cheat_;
    wallet::StoredCoin cheats_coin_;
    std::vector<Bytes> late_;
    std::vector<Claim> claims_;
    bool calm_ = false;
};

} // namespace

TEST_CASE("whatever goes wrong, money is conserved and each honest member ends with exactly what it is owed") {
    auto const seed = GENERATE(range(1, 9));
    INFO("seed " << seed);
    Chaos chaos(seed);
    for (int step = 0; step < 200; ++step) {
        chaos.step();
    }
    chaos.finish();
}

} // namespace quid::test
