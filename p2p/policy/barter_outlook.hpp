#pragma once

#include "quid/base/time.hpp"

#include <optional>

namespace quid::p2p {

/// Judges how much barter with one partner will bring soon, and so how much not to buy meanwhile.
class BarterOutlook {
public:
    /// How the session stands at one moment.
    struct Observation {
        /// Each has pieces that the other lacks, and one can pledge.
        bool is_possible = false;
        bool is_under_way = false;
        /// The partner's lot has come, and ours is still leaving.
        bool owes_a_lot = false;
        /// Over the whole session.
        std::int64_t bytes_received = 0;
    };

    /// After a partner has refused a barter, we ask for none for this long.
    static constexpr Duration rest_after_refusal = std::chrono::seconds(1);

    void observe(Instant now, Observation const& seen);
    [[nodiscard]] bool is_possible() const { return is_possible_; }
    /// Waiting for a barter is better than buying from this partner.
    [[nodiscard]] bool is_promising(Instant now) const;
    /// The most bytes to keep from other sellers for it. No limit until we have seen how fast it goes.
    [[nodiscard]] std::optional<std::int64_t> bytes_to_set_aside(Instant now) const;

private:
    [[nodiscard]] double recently_bartered(Instant now) const;

    bool is_possible_ = false;
    /// Until then we wait for a barter instead of buying.
    Instant expected_until_;
    Instant last_wait_;
    std::int64_t bytes_seen_ = 0;
    /// Until then we have not seen how fast barter goes.
    std::optional<Instant> trial_ends_;
    /// What barter brought, fading with its age, as of the last lot.
    double recent_bytes_ = 0;
    Instant last_lot_;
    /// When we last owed no lot, and until when our own upload is taken to hold barter back.
    Instant last_even_ = Instant::max();
    Instant lagging_until_;
};

} // namespace quid::p2p
