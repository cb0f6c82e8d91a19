// A member's money. The rules do no network I/O of their own and read no clock.
#pragma once

#include "quid/cashlib/community/invite.hpp"
#include "quid/cashlib/community/parameters.hpp"
#include "quid/cashlib/ledger/proofs.hpp"
#include "quid/cashlib/wallet/applicant.hpp"
#include "quid/cashlib/wallet/link.hpp"
#include "quid/cashlib/wallet/reports.hpp"

#include <filesystem>
#include <functional>

namespace quid::wallet {

class WalletStore;

/// Called on whichever thread caused them. They should only wake another thread, and never call the wallet back.
struct Listeners {
    /// Call `maintain` soon.
    std::function<void()> on_work;
    /// The standing, the balance or the arbiter's news changed, or a shortage may have ended.
    std::function<void()> on_change;
};

/// The longest times between two readings of each server's feeds. Short dispute windows shorten them.
struct Pace {
    Duration bank = std::chrono::seconds(15);
    Duration arbiter = std::chrono::seconds(30);
    /// For a server that tells of its news. It depends on nothing that the member does.
    Duration when_told = std::chrono::seconds(450);
};

enum class Publisher : std::uint8_t { bank, arbiter };

enum class AuditEffort : std::uint8_t {
    /// Only if a statement has told of a row that is not checked yet.
    if_news,
    ask_the_bank,
    /// Checks every row anew, also those from before this wallet joined.
    all_rows,
};

/// Safe to share between threads. Only `join`, `restore`, `take_over`, `begin_move`, `maintain`, `audit` and the calls
/// that change machines or gifts use the link, and no other call waits for them to hear back. Until it is a member, a
/// wallet has no credit and sells nothing.
class Wallet final : public Funds {
public:
    /// Makes the store if it is missing. One process at a time may use it.
    [[nodiscard]] static Result<std::unique_ptr<Wallet>> open(std::filesystem::path const& file, Link& link,
                                                              Listeners listeners = {});
    Wallet(std::unique_ptr<WalletStore> store, ecash::Scheme& scheme, Link& link, Listeners listeners = {},
           Pace pace = {});
    ~Wallet() override;

    /// Opens an account, after some seconds spent checking the bank's key. After a transient error the same invite
    /// works again. A member can pass a newer link of its own community to follow a bank that has moved. The link may
    /// also be a gift that pays for the account, or one that makes this wallet a further machine of an account.
    /// With an admitter it need only name the community.
    [[nodiscard]] Result<> join(Instant now, community::Invite const& invite, Admitter const& admitter = {});
    /// What an admitter will be given. It opens no account.
    [[nodiscard]] Result<Applicant> apply(community::Invite const& link);
    /// Takes over the account of a recovery phrase. Any link of the community will do, also a used one. `maintain`
    /// then returns the unspent coins to the account.
    [[nodiscard]] Result<> restore(Instant now, community::Invite const& link, std::string_view phrase);
    /// Makes a superseded wallet the account's own again, as a restore would. The copy that superseded it then stops.
    [[nodiscard]] Result<> take_over();
    /// Returns a new recovery phrase. `maintain` then returns all coins, and has the bank replace the old phrase.
    [[nodiscard]] Result<std::string> begin_move(Instant now);
    /// Deposits, reads the feeds, frees coins, makes change, withdraws and fetches passes. Returns when to call again,
    /// at the latest. Failures, also of the store, end up in `status` and are tried again; one of ErrorKind::ours only
    /// a few times, until the next `refresh`.
    Instant maintain(Instant now);
    /// Makes the next `maintain` ask both servers for news.
    void refresh();
    /// Has that server's feeds read soon. With `will_be_told`, the caller takes on to call again when there is more
    /// that cannot wait, or when it can no longer tell.
    void hear_of_news(Publisher publisher, bool will_be_told);
    /// Checks new charges, and the new rows of the bank's ledger, which take seconds each. The outcome is in
    /// `ledger_report`.
    void audit(Instant now, AuditEffort effort, ledger::Progress const& progress = {});
    [[nodiscard]] LedgerReport ledger_report(Instant now, ReportDetail detail = ReportDetail::brief);

    /// Returns the link with which another machine joins the account. Only the first machine can make one.
    [[nodiscard]] Result<community::Invite> link_machine(Instant now);
    /// The first machine removes any other, and `maintain` then returns its coins. Another removes only itself.
    [[nodiscard]] Result<> unlink_machine(Instant now, bank::MachineNumber number);
    /// For the account's other machines. The bank cannot read it.
    void name_machine(std::string name);
    /// By number, with this one.
    [[nodiscard]] std::vector<MachineStatus> machines();

    /// `maintain` then pays the gift, and `gifts` has its link once that is done.
    [[nodiscard]] Result<GiftNumber> begin_gift(Instant now, Credits amount, bool is_invite = false);
    /// Oldest first.
    [[nodiscard]] std::vector<GiftStatus> gifts();
    /// Why the gift that is being sent gets no coins, if it does not.
    [[nodiscard]] std::optional<Shortage> gift_shortage();
    /// Asks the bank, with no name, which of the open gifts have been received.
    [[nodiscard]] Result<> look_up_gifts();
    /// These return what the account has got. After an error that is no verdict, `maintain` keeps trying.
    [[nodiscard]] Result<Credits> receive_gift(Instant now, community::Invite const& link);
    [[nodiscard]] Result<Credits> take_back_gift(Instant now, GiftNumber number);

    /// The account is closed, or this machine was removed from it.
    [[nodiscard]] bool is_shut_out();
    /// The newest parameters; nothing until the wallet is a member.
    [[nodiscard]] std::optional<community::Parameters> parameters();
    [[nodiscard]] Result<std::string> recovery_phrase();
    /// While the account moves to it.
    [[nodiscard]] std::optional<std::string> next_phrase();
    /// A link without a code, to keep with the phrase.
    [[nodiscard]] Result<community::Invite> community_link();

    /// A wallet whose seed is kept elsewhere opens locked. It then reports, and does nothing else.
    [[nodiscard]] SeedKeeping seed_keeping();
    [[nodiscard]] Result<> unlock(std::string_view phrase);
    /// Takes the seed into the store, or erases it there and seals the coins and passes under it. `phrase` is what the
    /// caller has read back from the new place, and is refused unless it is this wallet's.
    [[nodiscard]] Result<> keep_seed_in(SeedPlace place, SeedEntry const& entry, std::string_view phrase);

    [[nodiscard]] Balance balance();
    [[nodiscard]] AccountStatus status();
    [[nodiscard]] std::vector<Promise> promises();
    /// Oldest first: up to `limit` lines whose numbers are above `after`.
    [[nodiscard]] std::vector<HistoryLine> history(std::int64_t after = 0, std::size_t limit = 1 << 30);
    [[nodiscard]] std::map<TorrentId, Turnover> turnover_by_torrent();
    /// Days begin at midnight in a zone that is `utc_offset` ahead of UTC.
    [[nodiscard]] std::map<std::chrono::sys_days, Turnover> turnover_by_day(Duration utc_offset = {});

    [[nodiscard]] Standing standing() override;
    [[nodiscard]] ClaimNews claim_news(ContractId const& contract) override;
    void compare_ledger(Signed<ledger::Head> const& head) override;
    [[nodiscard]] tl::expected<OwnSetup, Shortage> make_setup(Instant now, SessionId const& session,
                                                              TicketBook const& book, Credits amount, Memo const& memo,
                                                              ChangeWish const& change = {}) override;
    [[nodiscard]] Result<> bind_contract(SetupId const& setup, ContractId const& contract, Instant deadline) override;
    void close_setup(Instant now, SetupId const& setup) override;
    /// The error is transient for a setup from before a start, until the bank's feed has been read.
    [[nodiscard]] Result<Endorsements> spend(Instant now, SetupId const& setup) override;
    [[nodiscard]] Result<TicketBook> issue_tickets(TicketBookId const& id, Credits largest,
                                                   std::uint64_t buyer_version) override;
    [[nodiscard]] Result<SetupFacts> check_setup(EncodedSetup const& setup, TicketBookId const& id,
                                                 TicketBook const& book) override;
    [[nodiscard]] Result<> check_escrows(EncodedSetup const& setup, Escrows const& escrows) override;
    [[nodiscard]] Result<> receive(Instant now, EncodedSetup const& setup, TicketBookId const& id,
                                   std::variant<Endorsements, Award> const& payment, Memo const& memo) override;
    [[nodiscard]] bool was_paid(TicketBookId const& id) override;
    [[nodiscard]] Result<ShownPass> show_pass(Instant now, PassScope scope, Digest const& context,
                                              std::optional<Day> day) override;
    [[nodiscard]] Result<> check_pass(Instant now, ShownPass const& pass, Digest const& context) override;

private:
    struct Parts;
    std::unique_ptr<Parts> parts_;
};

} // namespace quid::wallet
