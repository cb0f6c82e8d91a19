#pragma once

#include "quid/cashlib/wallet/wallet.hpp"
#include "quid/simnet/paid/community.hpp"

namespace quid::sim {

/// A member's real wallet, with the thread that maintains it and a meter for what its proofs would cost.
class Account final : public Funds, private wallet::Link {
public:
    /// Joins the community. `on_change` is the wallet's listener.
    Account(Peer& peer, Community& community, std::function<void()> on_change);

    /// A wallet that has nothing to do with anyone stops asking the servers for news, as if its daemon were shut down.
    void set_busy(bool is_busy);
    /// Opens the wallet anew, from its store.
    void reopen();
    /// Its member's program runs again.
    void wake() { maintain_by(world_.clock.now()); }
    /// The milliseconds that the calls since the last time would have taken.
    [[nodiscard]] double take_cost() { return std::exchange(cost_, 0); }
    /// As last seen by the trader.
    [[nodiscard]] Wealth wealth() const { return wealth_; }

    // After the run.

    [[nodiscard]] Credits spendable() { return wallet_->standing().spendable; }
    void deposit_all();
    void catch_up();
    /// A wallet frees its collateral without waiting for the arbiter, which awards that of a sender of garbage.
    [[nodiscard]] bool may_hold_spent_coins() const {
        return peer_.strategy->reuses_coins() || peer_.strategy->sends_garbage();
    }
    /// Records and returns what the member holds, without coins that the bank lists as spent.
    Credits close(std::vector<ecash::SerialHash> const& spent);

    Standing standing() override;
    ClaimNews claim_news(ContractId const& contract) override { return wallet_->claim_news(contract); }
    void compare_ledger(Signed<ledger::Head> const& head) override { wallet_->compare_ledger(head); }
    tl::expected<OwnSetup, Shortage> make_setup(Instant now, SessionId const& session, TicketBook const& book,
                                                Credits amount, Memo const& memo, ChangeWish const& change) override;
    Result<> bind_contract(SetupId const& setup, ContractId const& contract, Instant deadline) override;
    void close_setup(Instant now, SetupId const& setup) override;
    Result<Endorsements> spend(Instant now, SetupId const& setup) override;
    Result<TicketBook> issue_tickets(TicketBookId const& id, Credits largest, std::uint64_t buyer_version) override;
    Result<SetupFacts> check_setup(EncodedSetup const& setup, TicketBookId const& id, TicketBook const& book) override;
    Result<> check_escrows(EncodedSetup const& setup, Escrows const& escrows) override {
        return wallet_->check_escrows(setup, escrows);
    }
    Result<> receive(Instant now, EncodedSetup const& setup, TicketBookId const& id,
                     std::variant<Endorsements, Award> const& payment, Memo const& memo) override;
    bool was_paid(TicketBookId const& id) override { return wallet_->was_paid(id); }
    Result<ShownPass> show_pass(Instant now, PassScope scope, Digest const& context, std::optional<Day> day) override;
    Result<> check_pass(Instant now, ShownPass const& pass, Digest const& context) override;

    /// What a setup with real coins would take on the wire.
    [[nodiscard]] std::int64_t wire_size(EncodedSetup const& setup) const;

private:
    Result<Bytes> ask_bank(std::string const& url, std::optional<community::TlsPin> const& pin, ByteView request,
                           wallet::Asker asker) override;
    Result<Bytes> read_arbiter_feed(community::Server const& arbiter, ByteView request) override;

    void open(std::unique_ptr<wallet::WalletStore> store);
    void maintain_by(Instant time);
    void maintain();
    void maintain_until_rested();
    void compute(double milliseconds);
    [[nodiscard]] double proof_cost(EncodedSetup const& setup, double per_coin) const;

    Peer& peer_;
    World& world_;
    Community& community_;
    Costs const& costs_;
    std::function<void()> on_change_;
    wallet::WalletStore* store_ = nullptr;
    std::unique_ptr<wallet::Wallet> wallet_;
    Alarm upkeep_;
    Instant upkeep_free_at_;
    Errand errand_;
    bool is_busy_ = false;
    std::int64_t serials_read_ = 0;
    std::uint64_t revocations_ = 0;
    double cost_ = 0;
    Wealth wealth_;
};

} // namespace quid::sim
