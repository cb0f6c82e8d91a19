#pragma once

#include "quid/gui/link/daemon_mirror.hpp"
#include "quid/gui/link/preferences.hpp"

namespace quid::gui {

/// Asks the desktop not to suspend an idle machine while its daemon downloads or moves files.
class SleepGuard : public QObject {
public:
    SleepGuard(DaemonMirror const& daemon, Preferences const& preferences, QObject* parent);
    ~SleepGuard() override;

private:
    void keep_awake(bool wanted);

    bool is_keeping_awake_ = false;
};

} // namespace quid::gui
