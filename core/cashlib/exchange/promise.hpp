#pragma once

#include "quid/cashlib/exchange/exchange.hpp"

namespace quid {

/// A buyer's setup, from asking the wallet for it until it can sign no more: the coins of one lot, or a session's
/// collateral.
class Promise final : public Exchange {
public:
    Promise(Services const& services, std::shared_ptr<Counterpart> counterpart, SessionId const& session,
            Tickets tickets, Credits amount, Memo memo, ChangeWish const& change);

    /// Null while the wallet works on it, and if it could not.
    [[nodiscard]] std::shared_ptr<OwnSetup const> const& setup() const { return setup_; }
    [[nodiscard]] bool is_pending() const { return !setup_ && !is_over(); }
    /// Why there is no setup. Nothing if the wallet's store failed.
    [[nodiscard]] std::optional<Shortage> shortage() const { return shortage_; }
    [[nodiscard]] Credits amount() const { return amount_; }
    [[nodiscard]] Tickets const& tickets() const { return tickets_; }
    [[nodiscard]] Funding funding() const { return {tickets_.number, setup_->encoded}; }

    /// Lets the wallet free the coins as soon as that is safe.
    void close(Instant now);

private:
    void step(Instant now) override;
    void make(Instant now);

    SessionId session_;
    Tickets tickets_;
    Credits amount_;
    Memo memo_;
    ChangeWish change_;
    std::shared_ptr<OwnSetup const> setup_;
    std::optional<Shortage> shortage_;
    bool closing_ = false;
};

} // namespace quid
