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

    // In a subplot.

    /// Its user is about to give a command.
    void at_command(Trader const& member);
    /// A wallet has moved coins, or been given a command, since the last pause.
    [[nodiscard]] bool has_news() const { return has_news_; }
    void at_pause();
    /// The hook of a wallet's store. From a no on, the member is dead, although its code still runs.
    [[nodiscard]] bool lets_commit(Trader& member);
    /// Throws Trader::Crash.
    void stop_if_dead(Trader& member) const;
    /// After each event. False if nobody died in it.
    bool bury_dead();

    /// Whether a sender checks what it reads from its disk.
    bool senders_hash = true;

private:
    struct Errand {
        Instant time;
        Weight weight{};
    };

    /// Longer than any patience with a silent peer before its offer ends.
    static constexpr Duration short_while = std::chrono::seconds(25);
    static constexpr int readings_of_interest = 12;

    [[noreturn]] void crash(Trader& member, Instant back);
    void leave(Trader& member, Instant back, std::function<void()> on_return);
    void sleep(Trader& member, Instant back);
    void shift_clock(Trader& member, Duration step);
    void stop_bank(Duration length, Weight weight);
    void rotate_keys(Weight weight);
    [[nodiscard]] Result<Bytes> lose(std::string_view why);
    /// Nothing if the request counts as a reading.
    [[nodiscard]] std::optional<Weight> weigh_request(Trader const& member, std::string_view errand);
    [[nodiscard]] Weight weight_of_errand(Trader const& member) const;
    void stir_visits();
    void disturb_connections(Weight weight);
    void disturb_members(Weight weight);
    void disturb_servers(Weight weight);
    /// Servers are read all the time, and only the first readings after a change are worth a run.
    [[nodiscard]] bool is_reading_of_interest();

    World& world_;
    int readings_left_ = 0;
    std::uint8_t bank_keys_ = 0;
    Bytes last_page_;
    bool has_news_ = false;
    std::map<Trader const*, Errand> last_errands_;
    /// Since the last errand of anybody's.
    std::map<Trader const*, int> visits_;
    /// With how much each had told its user.
    std::map<Trader*, std::size_t> dead_;
};

} // namespace quid::test::model
