// What the daemon reports each second, in the form that the views use.
#pragma once

#include "quid/daemon/rpc/schema/daemon.hpp"
#include "quid/daemon/rpc/schema/torrents.hpp"
#include "quid/daemon/rpc/schema/wallet.hpp"
#include "quid/gui/link/connection.hpp"

#include <QStringList>

namespace quid::gui {

using api::TorrentState;
using api::WaitReason;

struct Torrent {
    int id = 0;
    QString hash;
    QString name;
    /// The name as it is sorted and searched.
    QString sort_name;
    QString search_name;
    QString folder;
    /// Another one while its files lie among the incomplete ones.
    QString current_folder;
    QStringList labels;
    TorrentState state = TorrentState::paused;
    WaitReason wait_reason = WaitReason::none;
    QString wait_message;
    /// Zero unless time alone ends the wait.
    qint64 wait_ends = 0;
    std::vector<api::Remedy> remedies;
    QString error;
    bool has_metadata = false;
    bool has_media = false;
    bool paid = false;
    /// Its budget was set to nothing, as for a magnet link whose cost nobody has seen yet.
    bool unapproved = false;
    double progress = 0;
    /// It has all its files, and not only the chosen ones.
    bool is_whole = false;
    double check_progress = 0;
    /// Below zero if there is none.
    double ratio = 0;
    qint64 seconds_left = -1;
    qint64 size = 0;
    qint64 down_rate = 0;
    qint64 up_rate = 0;
    qint64 downloaded = 0;
    qint64 uploaded = 0;
    qint64 bought_bytes = 0;
    qint64 bartered_bytes = 0;
    qint64 spent = 0;
    qint64 earned = 0;
    /// In the last 7 days.
    qint64 earned_lately = 0;
    /// In the whole swarm, if a tracker has said.
    std::optional<qint64> seeders;
    std::optional<qint64> downloaders;
    qint64 seeders_connected = 0;
    /// The copies among us and the connected peers.
    std::optional<double> availability;
    QString tracker;
    bool is_seedbox_choice = false;
    /// Credits per GiB. An ordinary torrent has none.
    std::optional<qint64> price;
    qint64 added = 0;
    qint64 completed = 0;
    qint64 last_active = 0;
    qint64 bandwidth_priority = 0;
    qint64 peers = 0;
    qint64 queue_position = 0;

    [[nodiscard]] bool is_complete() const { return has_metadata && progress >= 1; }
    [[nodiscard]] bool is_stopped() const { return state == TorrentState::paused || state == TorrentState::finished; }
    [[nodiscard]] bool costs_credits() const { return paid && price > 0; }
    [[nodiscard]] bool needs_approval() const {
        return costs_credits() && unapproved && has_metadata && !is_complete();
    }
    /// By its hash, which unlike an id cannot name another torrent on another daemon.
    [[nodiscard]] api::Selection selection() const { return hash.toStdString(); }
    /// Only the user can end the wait.
    [[nodiscard]] bool needs_attention() const;
};

using TorrentPtr = std::shared_ptr<Torrent const>;

/// The daemon has to act before the dispute ends, and cannot if it is stopped.
[[nodiscard]] bool needs_daemon(api::Dispute const& dispute);

struct WalletSummary {
    bool member = false;
    /// The sum of the next three.
    qint64 total = 0;
    qint64 ready = 0;
    qint64 on_hold = 0;
    qint64 arriving = 0;
    /// In the coins of the account's other machines, and no part of the total.
    qint64 elsewhere = 0;
    qint64 spent = 0;
    qint64 earned = 0;
    /// What the total buys at the standard price.
    qint64 worth_bytes = 0;
    std::string community;
    QString bank;
    bool superseded = false;
    bool locked = false;
    bool frozen = false;
    bool closed = false;
    /// This machine has joined by another's link, and has no recovery phrase.
    bool linked = false;
    bool removed = false;
    /// Nothing unless members may pay for invites.
    std::optional<qint64> invite_least;
    std::optional<qint64> invite_fee;
    api::PhrasePlace phrase_place{};
    QStringList notices;
    api::AuditReport audit;
    std::vector<api::Dispute> disputes;

    [[nodiscard]] bool can_pay() const { return !superseded && !locked && !frozen && !closed && !removed; }
    bool operator==(WalletSummary const&) const = default;
};

struct Snapshot {
    /// Whether `torrents` has them all, or only those that changed lately.
    bool complete = true;
    std::vector<TorrentPtr> torrents;
    std::vector<int> removed;
    WalletSummary wallet;
    api::DaemonFacts facts;
    api::DaemonStats stats;
};

/// It blocks: for a worker.
[[nodiscard]] Result<Snapshot> take_snapshot(rpc::Client const& client, bool complete);
/// More fields of one torrent. It blocks too.
[[nodiscard]] Result<api::TorrentFields> get_fields(rpc::Client const& client, Torrent const& torrent,
                                                    api::FieldList const& fields);

/// A stranger's text on one line, without control characters or marks that reorder it.
[[nodiscard]] QString one_line(QString const& text);
[[nodiscard]] QString one_line(std::string const& text);
/// The same, with its line breaks.
[[nodiscard]] QString many_lines(std::string const& text);
[[nodiscard]] std::vector<std::string> std_strings(QStringList const& texts);
[[nodiscard]] QStringList qt_strings(std::vector<std::string> const& texts);
/// What stands between commas, without blanks.
[[nodiscard]] std::vector<std::string> comma_list(QString const& typed);
/// Without case and accents, so that "cafe" finds "Café".
[[nodiscard]] QString search_key(QString const& text);
/// The same, in which "part 2" sorts before "part 10".
[[nodiscard]] QString sort_key(QString const& text);

} // namespace quid::gui
