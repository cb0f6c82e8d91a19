#pragma once

#include "quid/gui/link/daemon_mirror.hpp"

#include <QWidget>

namespace quid::gui {

enum class Asker : std::uint8_t { member, anybody };

/// A question that a view repeats for as long as it is in sight.
template <api::Request Request>
class StandingQuestion {
public:
    using Handler = std::function<void(Result<api::ReplyTo<Request>> const&)>;

    /// It must be a member of `view`.
    StandingQuestion(DaemonMirror& daemon, QWidget& view, Handler answered, Asker asker = Asker::member)
        : daemon_(daemon), asker_(asker), answered_(std::move(answered)) {
        QObject::connect(&daemon, &DaemonMirror::refreshed, &view, [this, &view] {
            if (view.isVisible() && !under_way_ && daemon_.now() >= due_at_) {
                ask();
            }
        });
    }

    /// Asks now. An answer that is on its way is ignored, since it may be older than the reason for this call.
    void ask(Request const& request = {}) {
        if (!daemon_.is_connected() || (asker_ == Asker::member && !daemon_.wallet().member)) {
            return;
        }
        under_way_ = std::make_unique<QObject>();
        daemon_.connection().ask(request, under_way_.get(), [this](Result<api::ReplyTo<Request>> const& reply) {
            under_way_.reset();
            due_at_ = daemon_.now() + pause_seconds;
            answered_(reply);
        });
    }

private:
    static constexpr float pause_seconds = 1.5;

    DaemonMirror& daemon_;
    Asker asker_;
    Handler answered_;
    std::unique_ptr<QObject> under_way_;
    /// On the mirror's clock.
    float due_at_ = 0;
};

} // namespace quid::gui
