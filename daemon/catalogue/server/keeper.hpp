// A community's catalogue at its server. docs/moderation.md gives the rules.
#pragma once

#include "quid/cashlib/ecash/pass.hpp"
#include "quid/daemon/catalogue/server/feed.hpp"
#include "quid/daemon/catalogue/server/limits.hpp"

namespace quid::catalogue::server {

/// A name and a contact, as an operator typed them. An empty text takes one away, and nothing leaves it as it is.
struct Description {
    std::optional<std::string> name;
    std::optional<std::string> contact;

    [[nodiscard]] Result<> apply_to(Profile& profile) const;
};

struct Published {
    Entry entry;
    Pseudonym publisher;
};

/// Words that wait for approval.
struct Submission {
    Published words;
    /// The torrent is listed with other words meanwhile.
    bool is_edit = false;
    /// They have replaced words that the operator was shown.
    bool was_swapped = false;
};

struct OpenReport {
    /// As it was then, so that its publisher cannot hide it by an edit.
    Published words;
    Instant date;
    std::string reason;
};

struct Bar {
    TorrentId torrent;
    /// The start of its v2 hash, by the word of its publisher. Without one, the same as `torrent`.
    TorrentId second_name;
    /// Nothing if it holds for all.
    std::optional<Pseudonym> publisher;
    Instant date;
};

/// Who may not publish a removed torrent again.
enum class Barred : std::uint8_t { everyone, its_publisher };

struct PublisherSummary {
    Pseudonym publisher;
    std::int64_t entries = 0;
    bool is_stopped = false;
};

struct Totals {
    std::int64_t entries = 0;
    std::int64_t submissions = 0;
    std::int64_t reports = 0;
    std::int64_t wishes = 0;
    std::int64_t feed_length = 0;
};

/// Stands for a pseudonym together with something that it has said.
template <class Said>
[[nodiscard]] Digest mark_of(Pseudonym const& member, Said const& said) {
    return hash_of("quid catalogue mark", member, said);
}

/// Safe to share between threads, and several processes can use one store. A failing store throws.
class Keeper {
public:
    /// Gives a store that is missing or empty the profile `first`. Without that, such a store is refused.
    [[nodiscard]] static Result<std::unique_ptr<Keeper>> open(store::Place const& place,
                                                              std::optional<Profile> const& first = std::nullopt);

    /// Makes all the calls in `work` one transaction, which is much quicker for many. A failed Result undoes them.
    /// `work` must return something.
    template <class Work>
    auto at_once(Work const& work) {
        return database_->exclusively([&] {
            bool is_nested = false;
            auto outcome = database_->transact([&] {
                Nesting const nesting(is_changing_);
                is_nested = nesting.was_changing;
                return work();
            });
            if (!is_nested && std::exchange(has_erased_, false)) {
                // If a backup is in the way, `tidy` makes up for it.
                database_->forget_earlier_states();
            }
            return outcome;
        });
    }

    // What members ask for. A refusal for a quota or a full queue is transient.

    /// Refuses a request that belongs to another scope. `key` is the bank's feed key.
    [[nodiscard]] Result<Reply> answer(Instant now, PassScope scope, Pseudonym const& member, Request const& request,
                                       SigningKey const& key);
    [[nodiscard]] Page page(Read const& read, SigningKey const& key);
    [[nodiscard]] Result<Publication> publish(Instant now, Pseudonym const& publisher, Listing const& listing);
    /// It is no error if the catalogue does not have the torrent.
    [[nodiscard]] Result<> withdraw(Pseudonym const& publisher, TorrentId const& torrent);
    [[nodiscard]] Result<> report(Instant now, Pseudonym const& reader, Report const& report);
    [[nodiscard]] Result<> ask_for(Instant now, Pseudonym const& reader, tracker::TagStart swarm);

    // The server's chores.

    /// Erases expired wishes, and the counts of earlier days.
    void tidy(Instant now);
    void try_writing();
    [[nodiscard]] Totals totals();

    // The operator's settings.

    [[nodiscard]] Profile profile();
    /// Changes nothing if `change` refuses.
    [[nodiscard]] Result<> change_profile(std::function<Result<>(Profile&)> const& change);
    /// Returns the notice's number.
    [[nodiscard]] Result<std::uint32_t> post_notice(Instant now, std::string_view typed);
    [[nodiscard]] Result<> remove_notice(std::uint32_t number);
    [[nodiscard]] std::int64_t daily_entries();
    void set_daily_entries(std::int64_t entries);

    // What the operator reads. Lists with dates have the oldest first.

    /// The one torrent, among all that the store names, whose hash begins with these digits.
    [[nodiscard]] Result<TorrentId> find_torrent(std::string_view typed);
    [[nodiscard]] Result<Pseudonym> find_publisher(std::string_view typed);
    [[nodiscard]] std::optional<Published> entry(TorrentId const& torrent);
    [[nodiscard]] std::vector<Published> entries();
    /// From now on they can be approved, until their words change.
    [[nodiscard]] std::vector<Submission> show_submissions();
    [[nodiscard]] std::vector<OpenReport> reports();
    [[nodiscard]] std::vector<Bar> bars();
    [[nodiscard]] std::vector<PublisherSummary> publishers();

    // What the operator decides.

    /// Refuses words that `show_submissions` has not shown.
    [[nodiscard]] Result<> approve(Instant now, TorrentId const& torrent);
    /// Approves all that were shown, and returns how many.
    std::size_t approve_shown(Instant now);
    /// The publisher can send other words, but not these again.
    [[nodiscard]] Result<> reject(TorrentId const& torrent);
    /// Also takes a torrent that only waits, or that was withdrawn after a report. Returns its publisher. Refuses
    /// an entry whose reports are all about an earlier publisher's.
    [[nodiscard]] Result<Pseudonym> remove(Instant now, TorrentId const& torrent, Barred barred);
    /// Forgets the torrent's bars and rejections.
    [[nodiscard]] Result<> unbar(TorrentId const& torrent);
    /// Erases the reports of one torrent, or all. Returns how many.
    int dismiss(std::optional<TorrentId> const& torrent);
    /// Drops its submissions. Its entries stay, and it can still withdraw them.
    void stop(Pseudonym const& publisher);
    /// Returns how many there were.
    std::size_t remove_all_of(Instant now, Pseudonym const& publisher, Barred barred);
    [[nodiscard]] Result<> reinstate(Pseudonym const& publisher);

private:
    struct Nesting {
        explicit Nesting(bool& flag) : is_changing(flag), was_changing(std::exchange(flag, true)) {}
        Nesting(Nesting const&) = delete;
        Nesting& operator=(Nesting const&) = delete;
        ~Nesting() { is_changing = was_changing; }

        bool& is_changing;
        bool was_changing;
    };

    /// A torrent that is listed, waits for approval, or both.
    struct Holding {
        TorrentId torrent;
        TorrentId second_name;
        Pseudonym publisher;
        std::optional<std::uint64_t> item;
    };

    enum class Quota : std::uint8_t { entries, reports, wishes };

    explicit Keeper(std::unique_ptr<store::Database> database) : database_(std::move(database)) {}

    /// The bank's store has the times of accounts' requests, so exact dates here could name a publisher.
    [[nodiscard]] static Instant date_at(Instant now) { return std::chrono::floor<std::chrono::hours>(now); }

    template <class... Args>
    [[nodiscard]] std::int64_t number(char const* sql, Args const&... args) {
        return database_->find<std::int64_t>(sql, args...).value_or(0);
    }

    [[nodiscard]] std::optional<Holding> holding(TorrentId const& torrent);
    [[nodiscard]] std::optional<Listing> submission(TorrentId const& torrent);
    [[nodiscard]] Result<> check_may_publish(Holding const& wanted, Listing const& listing);
    [[nodiscard]] Result<> use_quota(Instant now, Pseudonym const& member, Quota quota);
    [[nodiscard]] Result<> submit(Instant now, Pseudonym const& publisher, Listing const& listing);
    /// Puts the words in the feed, in place of the torrent's earlier ones and its submission.
    void list(Instant now, Holding const& held, Listing const& listing);
    /// Frees the torrent for others, unless it is listed.
    void drop_submission(TorrentId const& torrent);
    void take_down(Holding const& held);
    void take_down_and_bar(Instant now, Holding const& held, Barred barred);

    std::unique_ptr<store::Database> database_;
    Feed feed_{*database_};
    // The database's lock guards these.
    bool is_changing_ = false;
    bool has_erased_ = false;
};

} // namespace quid::catalogue::server
