#pragma once

#include "quid/cashlib/bank/messages.hpp"

namespace quid::services {

/// The bank over a second connection to its store, for what anyone can ask for. A flood of that holds no lock that a
/// member's order needs, and waits for no transaction. Safe to share between threads. A failing store throws.
class BankFront {
public:
    [[nodiscard]] static Result<std::unique_ptr<BankFront>> open(store::Place const& place);

    [[nodiscard]] Bytes answer(Instant now, ByteView request) { return bank_->answer(now, request); }
    /// Then a bank must catch up before the feed of serials is read here, and that may have to wait.
    [[nodiscard]] bool is_behind();
    [[nodiscard]] std::uint64_t feed_length(community::FeedName name);
    /// The end of the feed of serials, or its position at `length` if that comes first.
    [[nodiscard]] community::FeedPosition serials_at(std::uint64_t length);
    /// The last so many entries before a position, under a head with no date.
    [[nodiscard]] community::FeedPage serials_up_to(community::FeedPosition const& end, std::uint64_t entries);
    /// It changes with the parameters, the revocations and the gaps.
    [[nodiscard]] Digest edition();
    [[nodiscard]] SigningKey feed_key();
    [[nodiscard]] community::Parameters parameters() { return bank_->parameters(); }
    /// Only for reading.
    [[nodiscard]] bank::Gate gate();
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
