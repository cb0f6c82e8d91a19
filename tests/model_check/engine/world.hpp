#pragma once

#include "quid/tests/bazaar/bazaar.hpp"
#include "quid/tests/bazaar/memory_stores.hpp"
#include "quid/tests/model_check/engine/commit_hook.hpp"
#include "quid/tests/model_check/engine/script.hpp"
#include "quid/tests/model_check/engine/story.hpp"

namespace quid::test::model {

/// More than its giver has in coins, so that it is paid in two parts.
constexpr Credits gift_amount{18};

/// A contract, from the moment at which its seller stored the offer.
struct Deal {
    Trader* seller = nullptr;
    SaleRecord sale;
    /// These two once the buyer has stored its signature.
    Trader* buyer = nullptr;
    std::optional<PurchaseRecord> purchase;

    bool seller_sent_key = false;
    bool arbiter_gave_key = false;
    bool return_key_is_out = false;
    bool goods_delivered = false;
    bool return_delivered = false;

    [[nodiscard]] ContractTerms const& terms() const { return sale.terms(); }
};

/// When a contract's windows end, by the arbiter's clock.
struct Deadlines {
    Deadlines(ContractTerms const& terms, DisputeWindows const& windows)
        : offer(offer_end(terms.deadline, windows)), claim(terms.deadline), complaint(claim + windows.complaint),
          wrong_return(complaint + windows.complaint) {}

    Instant offer;
    Instant claim;
    Instant complaint;
    Instant wrong_return;
};

struct NamedTime {
    Instant time;
    std::string_view name;
};

/// The community of one story, and what has happened to it.
///
/// The third member is the attacker, connected to both others. If the attacker buys or sells instead, the third is an
/// honest member in the same seat, who comes a second later. In a story of a gift, the buyer gives and the seller
/// receives.
class World {
public:
    explicit World(Story const& plot);

    [[nodiscard]] Instant now() const { return bazaar.now(); }
    void at(Instant time, std::function<void()> event) { agenda.emplace(std::max(time, now()), std::move(event)); }
    /// The honest members are not asked to make progress before then.
    void hinder_until(Instant time) { hindered_until = std::max(hindered_until, time); }
    /// Just before and just after each deadline of the newest contract, as far as they lie ahead.
    [[nodiscard]] std::vector<NamedTime> around_deadlines() const;
    /// A story in which the attacker has a seat but has not yet used it is much like the one with honest members.
    [[nodiscard]] Weight weight_of_fault(bool is_timely) const;
    [[nodiscard]] Deal* find(ContractId const& contract);
    /// Every request reaches the arbiter through this.
    Result<DisputeAnswer> ask_arbiter(DisputeRequest const& request);
    [[nodiscard]] Bytes ask_bank(ByteView request) const { return bazaar.economy.bank->answer(now(), request); }
    /// Also after a crash.
    void start(Trader& member);
    /// The first machine of each honest account.
    [[nodiscard]] std::vector<Trader*> owners() const;
    /// Also one that is removed.
    [[nodiscard]] std::vector<Trader const*> machines_of(Trader const& owner) const;
    /// The account and the coins of its machines, by their own books.
    [[nodiscard]] std::int64_t worth_of(Trader const& owner) const;
    /// Makes the connections that the story gives the attacker.
    void connect_attacker();
    /// Has one of the member's coins deposited twice, with the arbiter's key opening escrows of no contract.
    void double_spend(Trader& member);

    /// By the arbiter's clock.
    struct Absence {
        Trader const* member;
        Instant from;
        Instant until = Instant::max();
    };

    Story const story;
    Script script;
    MemoryStores stores;
    Bazaar bazaar;
    /// What each member starts with.
    std::int64_t const credit;
    Trader& buyer;
    Trader& seller;
    Trader& third;
    Trader& attacker;
    /// The second machine or the rival, in a subplot that has one.
    Trader* fourth = nullptr;
    /// The one that sells comes second.
    std::vector<Trader*> honest;
    /// Those of the honest wallets, in a subplot.
    std::map<Trader const*, CommitHook> commit_hooks;

    std::multimap<Instant, std::function<void()>> agenda;
    std::deque<Deal> deals;
    std::deque<Absence> absences;
    Instant hindered_until;
    bool arbiter_was_down_long = false;
    /// The attacker has spent or returned coins behind its wallet's back.
    bool wallet_was_bypassed = false;
    bool attacker_shuns_arbiter = false;
    /// From its user's first try on.
    Trader* removed = nullptr;
    /// Those whose users have yet to ask for the gift.
    std::vector<Trader*> claimants;

private:
    void add_fourth();

    /// The machine that has linked the fourth.
    Trader* linker_ = nullptr;
};

[[nodiscard]] std::string_view name_of(Message const& message);
[[nodiscard]] std::string_view name_of(DisputeRequest const& request);
/// From the order to the receipt.
[[nodiscard]] bool is_of_an_exchange(Message const& message);

} // namespace quid::test::model
