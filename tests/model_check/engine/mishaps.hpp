#pragma once

#include "quid/tests/model_check/engine/world.hpp"

namespace quid::test::model {

/// Offers the script all that can go wrong without anybody's ill will.
class Mishaps {
public:
    explicit Mishaps(World& world) : world_(world) {}

    /// Between two events.
    void at_moment(bool is_timely);
    /// `what` is being stored or sent. Throws Trader::Crash.
    void at_boundary(Trader& member, Boundary boundary, std::string_view what, bool is_timely);
    void garble(Bytes& ciphertext);
    [[nodiscard]] bool rots(Trader const& member);

    [[nodiscard]] Result<DisputeAnswer> carry_to_arbiter(Trader const& member, DisputeRequest const& request);
    [[nodiscard]] Result<Bytes> carry_to_bank(Trader& member, ByteView request);
    [[nodiscard]] Result<Bytes> carry_feed(Bytes page);

    /// Whether a sender checks what it reads from its disk.
    bool senders_hash = true;

private:
    [[noreturn]] void crash(Trader& member, Instant back);
    void leave(Trader& member, Instant back, std::function<void()> on_return);
    void disturb_connections(Weight weight);
    void disturb_members(Weight weight);
    void disturb_servers(Weight weight);
    /// Servers are read all the time, and only the first readings after a change are worth a run.
    [[nodiscard]] bool is_reading_of_interest();

    World& world_;
    int readings_left_ = 0;
    std::uint8_t bank_keys_ = 0;
    Bytes last_page_;
};

} // namespace quid::test::model
