// All that a wallet does over the network, and when. Wallet describes the calls.
#pragma once

#include "quid/cashlib/wallet/applicant.hpp"
#include "quid/cashlib/wallet/chore.hpp"
#include "quid/cashlib/wallet/claiming.hpp"
#include "quid/cashlib/wallet/mover.hpp"
#include "quid/cashlib/wallet/news.hpp"
#include "quid/cashlib/wallet/pass_errand.hpp"
#include "quid/cashlib/wallet/recovery.hpp"
#include "quid/cashlib/wallet/restocker.hpp"
#include "quid/cashlib/wallet/visits.hpp"

namespace quid::wallet {

class Upkeep {
public:
    Upkeep(Context& context, Link& link, Promises& promises, Audit& audit, Pace pace)
        : context_(context), promises_(promises), audit_(audit), pace_(pace), bank_(context, link),
          errands_(context, bank_, audit), sharing_(context), fleet_(context, bank_, errands_, audit, sharing_),
          restocker_(context, errands_, sharing_), visits_(context, bank_, errands_, audit, fleet_),
          news_(context, link, bank_, promises), passes_(context, bank_), mover_(context, bank_),
          recovery_(context, bank_, audit), giving_(context, bank_), claiming_(context, bank_, giving_) {}

    [[nodiscard]] Result<> join(Instant now, community::Invite const& invite, Admitter const& admitter);
    [[nodiscard]] Result<Applicant> apply(community::Invite const& link);
    [[nodiscard]] Result<> restore(Instant now, community::Invite const& link, std::string_view phrase);
    [[nodiscard]] Result<> take_over();
    [[nodiscard]] Result<Seed> begin_move(Instant now);
    [[nodiscard]] Instant maintain(Instant now);

    // These need a wallet that is a member.

    [[nodiscard]] Result<community::Invite> link_machine(Instant now);
    [[nodiscard]] Result<> unlink_machine(Instant now, bank::MachineNumber number);
    [[nodiscard]] Result<GiftNumber> begin_gift(Instant now, Credits amount, bool is_invite);
    [[nodiscard]] Result<> look_up_gifts();
    [[nodiscard]] Result<Credits> receive_gift(Instant now, community::Invite const& link);
    [[nodiscard]] Result<Credits> take_back_gift(Instant now, GiftNumber number);

private:
    /// In the order in which their problems are told.
    struct BankChores {
        Chore recover;
        Chore move;
        Chore news;
        Chore visit;
        Chore deposit;
        Chore give_back;
        Chore withdraw;
        Chore machines;
        Chore claim;
        Chore give;

        [[nodiscard]] std::array<Chore*, 10> all() {
            return {&recover, &move, &news, &visit, &deposit, &give_back, &withdraw, &machines, &claim, &give};
        }
    };

    /// One call of `maintain`.
    struct Round {
        Instant now;
        /// The longest time between two readings of the bank's feeds, or two tries of a chore.
        Duration interval;
        /// Something was done, and there may be more of it.
        bool is_busy = false;
        /// A silent server takes a whole timeout to fail, so the round ends there, and the arbiter gets its turn.
        bool has_failed = false;
    };

    /// A wallet's first request to its bank, and the order that the slip answers.
    struct Opening {
        bank::Request request;
        bank::MemberRequest::Order order = bank::StatementRequest{};
        /// If somebody else has got it, the request is not sent.
        std::optional<Result<bank::Reply>> reply;
    };

    /// Checks the community behind a link, and becomes a member if the bank gives a slip. A machine's link replaces
    /// the seed.
    [[nodiscard]] Result<> enrol(Instant now, community::Invite const& link, Seed const& seed,
                                 std::function<Opening(Credentials const&)> const& opening);
    [[nodiscard]] Seed stored_seed();
    [[nodiscard]] Applicant applicant_of(Credentials const& member);
    [[nodiscard]] Result<Credentials> fetch_machine(community::Invite const& link, Credentials const& stranger);
    void wake_chores();
    void visit_arbiter(Instant now, Duration interval);
    void run_bank_chores(Round& round);
    /// The work says whether it did something.
    void run(Round& round, Chore& chore, std::function<Result<bool>()> const& work);
    /// In place of the other chores, while the bank is brought what it has lost.
    void recover(Round& round);
    void visit_bank(Round& round);
    void read_news(Round& round);
    /// Reads the parameters and both feeds, and frees the coins of promises that have lapsed.
    [[nodiscard]] Result<> read_feeds(Instant now);
    void move_coins(Round& round);
    /// At random, so that named requests and unnamed ones keep no order.
    [[nodiscard]] Instant some_time_within(Instant now, Duration interval, Duration spread);
    /// The time until the next reading of a server that tells of its news, or nothing if it is to be read as usual.
    [[nodiscard]] std::optional<Duration> rest_if_told(Publisher publisher);

    Context& context_;
    Promises& promises_;
    Audit& audit_;
    Pace pace_;
    BankClient bank_;
    Errands errands_;
    Sharing sharing_;
    Fleet fleet_;
    Restocker restocker_;
    Visits visits_;
    News news_;
    PassErrand passes_;
    Mover mover_;
    Recovery recovery_;
    Giving giving_;
    Claiming claiming_;

    /// Lets one of the calls run at a time. Nothing else waits for it.
    std::mutex mutex_;
    Instant last_call_;
    BankChores chores_;
    Chore claims_;
    bool arbiter_just_failed_ = false;
    Chore* just_failed_ = nullptr;
    /// A visit has been made since the restocker last looked for old coins.
    bool is_fresh_from_visit_ = false;
};

} // namespace quid::wallet
