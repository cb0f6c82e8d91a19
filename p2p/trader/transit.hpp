#pragma once

#include "quid/cashlib/exchange/supplying.hpp"

#include <list>

namespace quid::p2p {

/// The lots that we are sending and have made no offer for. They put no money at risk, so they have an allowance of
/// their own, and members that read slowly cannot keep it to themselves.
class Transit {
public:
    explicit Transit(std::int64_t allowance) : allowance_(allowance) {}

    /// The lot has just been accepted.
    void add(Instant now, std::shared_ptr<Supplying> const& lot);
    [[nodiscard]] std::int64_t bytes_to(Pseudonym const& member) const;
    /// Whether a lot of that size fits. If not, the slowest lot may be dropped.
    [[nodiscard]] bool make_room(Instant now, std::int64_t bytes);

private:
    struct Entry {
        std::weak_ptr<Supplying> lot;
        Instant since;
        /// What its link had sent by then.
        std::int64_t sent_before = 0;

        /// Null once it is no longer on its way.
        [[nodiscard]] std::shared_ptr<Supplying> travelling() const;
        [[nodiscard]] double seconds_left(Instant now) const;
    };

    std::int64_t allowance_;
    std::list<Entry> entries_;
    Instant next_drop_;
};

} // namespace quid::p2p
