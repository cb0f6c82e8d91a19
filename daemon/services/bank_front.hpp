#pragma once

#include "quid/cashlib/bank/messages.hpp"

namespace quid::services {

/// The bank over a second connection to its store, for what anyone can ask for. A flood of that holds no lock that a
/// member's order needs, and waits for no transaction. Safe to share between threads. A failing store throws.
class BankFront {
public:
    [[nodiscard]] static Result<std::unique_ptr<BankFront>> open(store::Place const& place);

    [[nodiscard]] Bytes answer(Instant now, ByteView request) { return bank_->answer(now, request); }
    [[nodiscard]] std::uint64_t feed_length(community::FeedName name);
    [[nodiscard]] SigningKey feed_key();
    /// As a `community::ParametersSource`.
    [[nodiscard]] std::vector<Signed<community::Parameters>> parameters_after(std::uint32_t version);
    /// Nothing unless the request is signed by the account that it names.
    [[nodiscard]] std::optional<bank::AccountNumber> sender_of(bank::Request const& request);

private:
    BankFront(std::unique_ptr<bank::Bank> bank, bank::BankStore& store) : bank_(std::move(bank)), store_(store) {}

    std::unique_ptr<bank::Bank> bank_;
    /// The bank owns it.
    bank::BankStore& store_;
};

} // namespace quid::services
