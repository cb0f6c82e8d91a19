// The window's copy of what one daemon reports: kept fresh, and found again when it is lost.
#pragma once

#include "quid/gui/link/local_daemon.hpp"
#include "quid/gui/link/snapshot.hpp"

#include <QElapsedTimer>
#include <QTimer>

#include <deque>
#include <unordered_map>

namespace quid::gui {

enum class LinkState : std::uint8_t { connecting, connected, lost };

struct SpeedSample {
    /// Seconds on the mirror's clock.
    float time = 0;
    float down = 0;
    float up = 0;
};

/// Oldest first. Idle time leaves no samples.
using SpeedLog = std::deque<SpeedSample>;
constexpr float speed_log_seconds = 180;

class DaemonMirror : public QObject {
    Q_OBJECT

public:
    using Torrents = std::unordered_map<int, TorrentPtr>;

    /// Does nothing until `open`.
    explicit DaemonMirror(Launch const& launch);

    /// Without an address, turns to the local daemon, and starts it if it does not run.
    void open(std::optional<rpc::Access> const& remote);
    void start_daemon();
    [[nodiscard]] LocalDaemon& local_daemon() { return local_daemon_; }

    [[nodiscard]] LinkState link() const { return link_; }
    [[nodiscard]] bool is_connected() const { return link_ == LinkState::connected; }
    /// Why the link is lost. Empty if the local daemon simply does not run.
    [[nodiscard]] QString const& problem() const { return problem_; }
    [[nodiscard]] std::optional<rpc::Access> const& remote() const { return remote_; }
    /// Where this window reaches the daemon, without a path.
    [[nodiscard]] QString origin() const;
    [[nodiscard]] bool can_start_daemon() const { return !remote_ && link_ == LinkState::lost && !daemon_runs_; }

    [[nodiscard]] Torrents const& torrents() const { return torrents_; }
    [[nodiscard]] TorrentPtr torrent(int id) const;
    [[nodiscard]] WalletSummary const& wallet() const { return wallet_; }
    [[nodiscard]] api::DaemonFacts const& facts() const { return facts_; }
    [[nodiscard]] api::Settings const& settings() const { return facts_.settings; }
    [[nodiscard]] api::DaemonStats const& stats() const { return stats_; }
    /// Of a torrent, or of all together.
    [[nodiscard]] SpeedLog speeds(std::optional<int> id) const;
    [[nodiscard]] float now() const { return static_cast<float>(clock_.elapsed()) / 1000; }

    [[nodiscard]] Connection& connection() { return connection_; }
    /// Sends a change, and then refreshes or signals `refused`.
    template <api::Request Request>
    void change(Request const& request) {
        connection_.order(request, this, [this](auto const& reply) {
            if (!reply) {
                Q_EMIT refused(QString::fromStdString(reply.error().message));
            }
            refresh_soon();
        });
    }
    void refresh_soon();
    void accept(Snapshot const& snapshot);

Q_SIGNALS:
    void refreshed();
    void link_changed();
    /// The user has joined a community in this window.
    void joined();
    void refused(QString const& reason);
    void completed(quid::gui::Torrent const& torrent);
    void stalled(quid::gui::Torrent const& torrent);

private:
    [[nodiscard]] DaemonAddress target() const;
    void tick();
    void poll();
    void miss(Error const& error);
    void set_link(LinkState link, QString const& problem = {});
    void notice_change(Torrent const& before, Torrent const& after);
    void log_speeds();

    LocalDaemon local_daemon_;
    std::optional<rpc::Access> remote_;
    LinkState link_ = LinkState::connecting;
    QString problem_;
    QString launch_problem_;
    bool may_launch_ = false;
    bool daemon_runs_ = false;

    Torrents torrents_;
    WalletSummary wallet_;
    api::DaemonFacts facts_;
    api::DaemonStats stats_;
    std::unordered_map<int, SpeedLog> speeds_;
    SpeedLog total_speeds_;

    QTimer timer_;
    QElapsedTimer clock_;
    /// On that clock.
    float asked_at_ = 0;
    float launched_at_ = 0;
    /// The wall clock also counts the time that the machine sleeps.
    qint64 complete_at_ = 0;
    /// The poll under way. A poll that outlives it is ignored.
    std::unique_ptr<QObject> poll_;
    bool outdated_ = false;
    Connection connection_;
};

} // namespace quid::gui
