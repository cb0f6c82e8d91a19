#include "quid/daemon/services/auditing.hpp"

#include "quid/daemon/services/stopping.hpp"

#include <spdlog/spdlog.h>

namespace quid::services {

void Auditing::start() {
    thread_ = std::jthread([this](std::stop_token const& stop) { keep_auditing(stop); });
}

void Auditing::start_audit(wallet::AuditEffort effort) {
    std::scoped_lock const lock(mutex_);
    next_effort_ = std::max(next_effort_, effort);
    ++requests_;
    asked_.notify_all();
}

std::optional<double> Auditing::progress() {
    std::scoped_lock const lock(mutex_);
    return requests_served_ < requests_ ? std::optional(progress_) : std::nullopt;
}

void Auditing::keep_auditing(std::stop_token const& stop) {
    std::unique_lock lock(mutex_);
    while (!stop.stop_requested()) {
        auto const serving = requests_;
        auto const effort = std::exchange(next_effort_, wallet::AuditEffort::if_news);
        lock.unlock();
        auto const pause = audit(stop, effort);
        lock.lock();
        requests_served_ = serving;
        progress_ = 0;
        asked_.wait_for(lock, stop, pause, [&] { return requests_ > requests_served_; });
    }
}

Duration Auditing::audit(std::stop_token const& stop, wallet::AuditEffort effort) {
    constexpr Duration usual_pause = std::chrono::seconds(10);
    try {
        wallet_.audit(wall_clock(), effort, [&](double done) {
            Stopping::check(stop);
            std::scoped_lock const lock(mutex_);
            progress_ = done;
        });
        for (auto const faults = wallet_.ledger_report(wall_clock()).faults(); faults_logged_ < faults.size();) {
            spdlog::error("The bank has failed its audit: {}. `quid audit` shows the evidence",
                          faults[faults_logged_++].what);
        }
        auto const parameters = wallet_.parameters();
        return parameters ? std::min(parameters->schedule.ledger_period / 2, usual_pause) : usual_pause;
    } catch (Stopping const&) {
        return usual_pause;
    } catch (std::exception const& error) {
        spdlog::error("The audit could not be made: {}", error.what());
        return usual_pause;
    }
}

} // namespace quid::services
