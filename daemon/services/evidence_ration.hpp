#pragma once

#include "quid/cashlib/arbiter/question.hpp"
#include "quid/daemon/services/time_ration.hpp"

namespace quid::services {

/// Bounds the work of judging pieces, which grows with their bytes, for each party to each claim. An address would
/// be shared with neighbours, and the claim's pseudonym with the other party. Safe to share between threads.
class EvidenceRation {
public:
    /// A sender may be `burst` bytes in debt, of which one MiB runs off in each `interval`.
    EvidenceRation(std::size_t burst, Duration interval);

    [[nodiscard]] bool allows(arbiter::Sender const& sender);
    void charge(arbiter::Sender const& sender, std::size_t bytes);
    /// For a piece that has moved its claim on, which only a few can.
    void forgive(arbiter::Sender const& sender);

    /// Numbers an upload. Only a sender's newest is judged, so that it gains nothing by starting many at once.
    [[nodiscard]] std::uint64_t begin_upload(arbiter::Sender const& sender);
    [[nodiscard]] bool is_newest(arbiter::Sender const& sender, std::uint64_t upload);
    void end_upload(arbiter::Sender const& sender, std::uint64_t upload);

private:
    [[nodiscard]] TimeRation::Clock::duration cost_of(std::size_t bytes) const;

    Duration interval_;
    TimeRation debts_;
    std::mutex mutex_;
    std::uint64_t uploads_ = 0;
    std::map<std::string, std::uint64_t> newest_;
};

} // namespace quid::services
