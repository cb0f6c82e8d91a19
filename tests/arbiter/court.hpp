// A real arbiter on a real store, beside a real bank, with a time to set. Only the e-cash is modelled.
#pragma once

#include "quid/cashlib/arbiter/arbiter.hpp"
#include "quid/cashlib/arbiter/store.hpp"
#include "quid/cashlib/ecash/setup.hpp"
#include "quid/tests/cash_fixtures/economy.hpp"
#include "quid/tests/support/catch.hpp"
#include "quid/tests/support/disputed_trade.hpp"

#include <atomic>

namespace quid::test {

using namespace std::chrono_literals;
using States = std::vector<ClaimState>;

/// Counts how often the costly proofs were reached.
class CountingKeeper final : public EscrowKeeper {
public:
    explicit CountingKeeper(EscrowKeeper& real) : real_(real) {}

    Result<SetupFacts> check_escrows(EncodedSetup const& setup, Escrows const& escrows) override {
        ++checks;
        return real_.check_escrows(setup, escrows);
    }
    Result<Releases> release(EncodedSetup const& setup, Escrows const& escrows) override {
        ++checks;
        return real_.release(setup, escrows);
    }

    std::atomic<int> checks = 0;

private:
    EscrowKeeper& real_;
};

class Courthouse {
public:
    static constexpr DisputeWindows windows{60min, 40min};
    static constexpr Instant start{std::chrono::days(20'000)};
    static constexpr Instant deadline = start + windows.claim;
    static constexpr Instant complaints_end = deadline + windows.complaint;
    static constexpr Instant second_window_end = complaints_end + windows.complaint;
    static constexpr Instant first_release_cutoff = start + std::chrono::days(100);
    static constexpr Duration tick{1};
    static constexpr std::uint32_t spoiled = 17;

    /// With `forgetful`, the arbiter is started anew before every request.
    explicit Courthouse(bool forgetful = false, arbiter::Limits const& limits = {});

    void restart();
    [[nodiscard]] std::filesystem::path store_file() const { return economy.folder / "arbiter.db"; }

    Result<DisputeAnswer> ask(DisputeRequest const& request);
    std::vector<std::uint32_t> missing_after(DisputeRequest const& request);
    /// Reads on in the feed as a wallet does, and returns all the states that it has listed for the trade.
    States states(auto const& trade) { return states_of(trade.id()); }
    void require_key(DisputeRequest const& request, StreamKey const& key);
    void require_void(DisputeRequest const& request);
    void require_final(DisputeRequest const& request, std::string_view reason);
    void require_not_yet(DisputeRequest const& request, std::string_view reason);

    /// The arbiter's time. The calendar's is the economy's.
    Instant now = start;
    Instant feed_date;
    Economy economy{{.crypto = Crypto::modelled, .windows = windows}};
    std::shared_ptr<CountingKeeper> keeper = std::make_shared<CountingKeeper>(*economy.keeper);
    /// If so, the next start makes an arbiter that knows only what it has learnt.
    bool runs_apart = false;
    std::unique_ptr<arbiter::Arbiter> arbiter;

protected:
    /// One made-up coin of 8 credits. The arbiter checks only its escrow.
    [[nodiscard]] ecash::SetupV1 made_up_setup(SigningKey const& key) const;

private:
    States states_of(ContractId const& contract);

    bool forgetful_;
    arbiter::Limits limits_;
    community::FeedPosition read_;
    std::map<ContractId, States> listed_;
};

class Court : public Courthouse {
public:
    static constexpr Instant offers_end = start + 5min;

    using Courthouse::Courthouse;

    [[nodiscard]] OwnSetup setup(std::function<void(ecash::Setup&)> const& change = {}) const;
    /// These are offered now.
    [[nodiscard]] DisputedTrade buy(EncryptedLot goods = EncryptedLot()) const;
    [[nodiscard]] DisputedTrade barter(EncryptedLot return_goods = EncryptedLot(),
                                       EncryptedLot goods = EncryptedLot()) const;
    /// A purchase of 100 pieces with a spoiled one that the draw misses, claimed by its seller.
    DisputedTrade claim_spoiled();

    [[nodiscard]] Signed<Resolve> resolving(DisputedTrade const& trade) const;
    [[nodiscard]] Signed<MakeClaim> claiming(DisputedTrade const& trade) const;
    void resolve(DisputedTrade const& trade) { require_key(resolving(trade), trade.goods.key); }
    void confirm(DisputedTrade const& trade);
    /// Shows all that MakeClaim asks for.
    void claim(DisputedTrade const& trade);
    void require_award(DisputeRequest const& request, DisputedTrade const& trade);

    Purser& buyer = economy.add_member(0);
    Purser& seller = economy.add_member(0);
};

class FirstReleaseCourt : public Courthouse {
public:
    using Courthouse::Courthouse;

    [[nodiscard]] OwnSetup setup(DisputeWindows chosen = windows, bool sound = true) const;
    [[nodiscard]] FirstReleaseTrade buy(EncryptedLot goods = EncryptedLot()) const;
    [[nodiscard]] FirstReleaseTrade barter(EncryptedLot return_goods = EncryptedLot()) const;
    FirstReleaseTrade claim_spoiled();

    void claim(FirstReleaseTrade const& trade);
    void require_award(DisputeRequest const& request, FirstReleaseTrade const& trade);
};

} // namespace quid::test
