#include "quid/gui/link/daemon_mirror.hpp"

#include <QDateTime>

namespace quid::gui {
namespace {

constexpr float poll_seconds = 1;
constexpr float retry_seconds = 0.25F;
/// The daemon remembers changes for a minute.
constexpr qint64 complete_poll_seconds = 30;
constexpr float silence_seconds = 10;
/// After this long, the connection itself may be dead, as when a laptop has changed networks.
constexpr float redial_seconds = 60;
/// A daemon that crashes sooner than this after its start would only crash again.
constexpr float relaunch_seconds = 3;

void extend_log(SpeedLog& log, SpeedSample sample) {
    if (log.empty() || sample.time - log.back().time > poll_seconds / 2) {
        log.push_back(sample);
    }
    while (log.front().time < sample.time - speed_log_seconds) {
        log.pop_front();
    }
}

} // namespace

DaemonMirror::DaemonMirror(Launch const& launch) : local_daemon_(launch), connection_(launch.folder) {
    clock_.start();
    timer_.setInterval(100);
    connect(&timer_, &QTimer::timeout, this, &DaemonMirror::tick);
}

DaemonAddress DaemonMirror::target() const {
    return remote_ ? DaemonAddress(*remote_) : DaemonAddress(local_daemon_.folder());
}

QString DaemonMirror::origin() const {
    auto const access = remote_ ? *remote_ : rpc::read_access(local_daemon_.folder()).value_or(rpc::Access());
    return QUrl(QString::fromStdString(access.url)).toString(QUrl::RemovePath | QUrl::RemoveQuery);
}

void DaemonMirror::open(std::optional<rpc::Access> const& remote) {
    remote_ = remote;
    may_launch_ = !remote;
    connection_.reopen(target());
    torrents_.clear();
    speeds_.clear();
    total_speeds_.clear();
    wallet_ = {};
    facts_ = api::DaemonFacts();
    stats_ = {};
    link_ = LinkState::connecting;
    Q_EMIT link_changed();
    Q_EMIT refreshed();
    timer_.start();
    poll();
}

void DaemonMirror::start_daemon() {
    may_launch_ = true;
    set_link(LinkState::connecting);
    refresh_soon();
}

TorrentPtr DaemonMirror::torrent(int id) const {
    auto const found = torrents_.find(id);
    return found == torrents_.end() ? nullptr : found->second;
}

SpeedLog DaemonMirror::speeds(std::optional<int> id) const {
    if (!id) {
        return total_speeds_;
    }
    auto const found = speeds_.find(*id);
    return found == speeds_.end() ? SpeedLog() : found->second;
}

void DaemonMirror::refresh_soon() {
    outdated_ = true;
}

void DaemonMirror::tick() {
    auto const waited = now() - asked_at_;
    if (!poll_) {
        if (outdated_ || waited >= (link_ == LinkState::connecting ? retry_seconds : poll_seconds)) {
            poll();
        }
    } else if (waited > redial_seconds) {
        connection_.reopen(target());
        poll();
    } else if (waited > silence_seconds) {
        daemon_runs_ = true;
        set_link(LinkState::lost, tr("It does not answer."));
    }
}

void DaemonMirror::poll() {
    auto const today = QDateTime::currentSecsSinceEpoch();
    bool const complete = !is_connected() || std::abs(today - complete_at_) >= complete_poll_seconds;
    complete_at_ = complete ? today : complete_at_;
    asked_at_ = now();
    outdated_ = false;
    poll_ = std::make_unique<QObject>();
    connection_.run(poll_.get(), [this, complete](rpc::Client const& client) {
        return [this, snapshot = take_snapshot(client, complete)] {
            poll_.reset();
            snapshot ? accept(*snapshot) : miss(snapshot.error());
        };
    });
}

void DaemonMirror::miss(Error const& error) {
    if (remote_) {
        set_link(LinkState::lost, QString::fromStdString(error.message));
        return;
    }
    if (auto const ending = local_daemon_.reap()) {
        // One that was told to stop stays stopped.
        may_launch_ = ending->crashed && now() - launched_at_ > relaunch_seconds;
        launch_problem_ = ending->crashed ? tr("It crashed.") : QString::fromStdString(ending->complaint);
    }
    daemon_runs_ = local_daemon_.process() || rpc::daemon_runs_in(local_daemon_.folder());
    if (!daemon_runs_ && std::exchange(may_launch_, false)) {
        auto const started = local_daemon_.start();
        launched_at_ = now();
        daemon_runs_ = started.has_value();
        launch_problem_ = started ? QString() : QString::fromStdString(started.error().message);
    }
    if (!daemon_runs_) {
        set_link(LinkState::lost, launch_problem_);
    } else if (error.is_transient()) {
        // It is still loading its torrents, or saving them.
        set_link(LinkState::connecting);
    } else {
        set_link(LinkState::lost, QString::fromStdString(error.message));
    }
}

void DaemonMirror::set_link(LinkState link, QString const& problem) {
    if (link != link_ || problem != problem_) {
        link_ = link;
        problem_ = problem;
        Q_EMIT link_changed();
    }
}

void DaemonMirror::accept(Snapshot const& snapshot) {
    may_launch_ = false;
    launch_problem_.clear();
    wallet_ = snapshot.wallet;
    facts_ = snapshot.facts;
    stats_ = snapshot.stats;

    auto const before = torrents_;
    if (snapshot.complete) {
        torrents_.clear();
    }
    for (auto const& torrent : snapshot.torrents) {
        torrents_[torrent->id] = torrent;
        if (auto const old = before.find(torrent->id); old != before.end()) {
            notice_change(*old->second, *torrent);
        }
    }
    for (int const id : snapshot.removed) {
        torrents_.erase(id);
    }
    log_speeds();
    set_link(LinkState::connected);
    Q_EMIT refreshed();
}

void DaemonMirror::notice_change(Torrent const& before, Torrent const& after) {
    if (after.is_seedbox_choice) {
        return;
    }
    bool const was_fetching = before.state == TorrentState::downloading || before.state == TorrentState::waiting;
    if (was_fetching && !before.is_complete() && after.is_complete()) {
        Q_EMIT completed(after);
    }
    if (after.needs_attention() && after.wait_reason != before.wait_reason) {
        Q_EMIT stalled(after);
    }
}

void DaemonMirror::log_speeds() {
    auto const time = now();
    auto const sample = [&](qint64 down, qint64 up) {
        return SpeedSample{time, static_cast<float>(down), static_cast<float>(up)};
    };
    extend_log(total_speeds_, sample(stats_.download_rate, stats_.upload_rate));
    for (auto const& [id, torrent] : torrents_) {
        if (torrent->down_rate + torrent->up_rate > 0) {
            extend_log(speeds_[id], sample(torrent->down_rate, torrent->up_rate));
        }
    }
    std::erase_if(speeds_, [&](auto const& log) { return log.second.back().time < time - speed_log_seconds; });
}

} // namespace quid::gui

#include "moc_daemon_mirror.cpp"
#include <QUrl>
