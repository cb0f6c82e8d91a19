// What the daemon reports each second, in the form that the views use.
#pragma once

#include "quid/gui/link/connection.hpp"

#include <QStringList>

namespace quid::gui {

enum class State : std::uint8_t { downloading, waiting, checking, moving, queued, seeding, finished, paused };

struct Torrent {
    int id = 0;
    QString hash;
    QString name;
    /// The name as it is sorted and searched.
    QString sort_name;
    QString search_name;
    QString folder;
    QStringList labels;
    State state = State::paused;
    /// The control API's `waitReason` and `waitMessage`.
    QString wait_reason;
    QString wait_message;
    QString error;
    bool has_metadata = false;
    bool paid = false;
    /// Its budget was set to nothing, as for a magnet link whose cost nobody has seen yet.
    bool unapproved = false;
    double progress = 0;
    double check_progress = 0;
    /// Below zero if there is none.
    double ratio = 0;
    qint64 seconds_left = -1;
    qint64 size = 0;
    qint64 down_rate = 0;
    qint64 up_rate = 0;
    qint64 bought_bytes = 0;
    qint64 bartered_bytes = 0;
    qint64 spent = 0;
    qint64 earned = 0;
    /// Credits per GiB, or 0.
    qint64 price = 0;
    qint64 added = 0;
    qint64 peers = 0;
    qint64 queue_position = 0;

    [[nodiscard]] bool is_complete() const { return has_metadata && progress >= 1; }
    [[nodiscard]] bool is_stopped() const { return state == State::paused || state == State::finished; }
    [[nodiscard]] bool needs_approval() const { return paid && unapproved && has_metadata && !is_complete(); }
    /// Only the user can end the wait.
    [[nodiscard]] bool needs_attention() const;
};

using TorrentPtr = std::shared_ptr<Torrent const>;

struct Dispute {
    QString torrent;
    /// The control API's `stage`.
    QString stage;
    qint64 amount = 0;
    qint64 ends = 0;

    /// The daemon has to act before `ends`, and cannot if it is stopped.
    [[nodiscard]] bool needs_daemon() const { return stage != "held" && stage != "awaiting-award"; }
    bool operator==(Dispute const&) const = default;
};

/// What the daemon's audit of the bank has found.
struct Audit {
    /// The control API's `verdict` and `reason`.
    QString verdict;
    QString reason;
    /// Of the newest row that was checked. The time is 0 if there is none.
    qint64 time = 0;
    qint64 granted = 0;
    qint64 in_coins = 0;
    qint64 accounts = 0;

    bool operator==(Audit const&) const = default;
};

struct Wallet {
    bool member = false;
    /// The sum of the next three.
    qint64 total = 0;
    qint64 ready = 0;
    qint64 on_hold = 0;
    qint64 arriving = 0;
    qint64 spent = 0;
    qint64 earned = 0;
    QString community;
    QString bank;
    QStringList notices;
    Audit audit;
    std::vector<Dispute> disputes;

    bool operator==(Wallet const&) const = default;
};

struct Snapshot {
    /// Whether `torrents` has them all, or only those that changed lately.
    bool complete = true;
    std::vector<TorrentPtr> torrents;
    std::vector<int> removed;
    Wallet wallet;
    /// The replies of session-get and session-stats.
    QJsonObject settings;
    QJsonObject stats;
};

/// Blocks: for a worker.
[[nodiscard]] Result<Snapshot> take_snapshot(Connection::Call const& call, bool complete);

/// A stranger's text on one line, without control characters or marks that reorder it.
[[nodiscard]] QString one_line(QString const& text);
/// Without case and accents, so that "cafe" finds "Café".
[[nodiscard]] QString search_key(QString const& text);
/// The same, in which "part 2" sorts before "part 10".
[[nodiscard]] QString sort_key(QString const& text);

} // namespace quid::gui
