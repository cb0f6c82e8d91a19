// What the window remembers. The daemon's settings are the daemon's.
#pragma once

#include "quid/daemon/rpc/access.hpp"

#include <QSettings>

namespace quid::gui {

struct Switch {
    char const* key;
    bool initial;
};

/// desktop.ini in the folder. The window's layout is under keys of its parts' choosing.
class Preferences : public QSettings {
public:
    static constexpr Switch close_to_tray{"close-to-tray", true};
    static constexpr Switch notifications{"notifications", true};
    static constexpr Switch keep_daemon{"keep-daemon", false};
    static constexpr Switch keep_awake{"keep-awake", true};
    static constexpr Switch welcomed{"welcomed", false};
    /// From the start of joining until the user says that the phrase is safe.
    static constexpr Switch phrase_unsaved{"phrase-unsaved", false};
    static constexpr Switch use_remote{"use-remote", false};

    explicit Preferences(std::filesystem::path const& folder);

    [[nodiscard]] bool is_on(Switch which) const { return value(which.key, which.initial).toBool(); }
    void turn(Switch which, bool on) { setValue(which.key, on); }

    /// The last remote daemon, which is in a file of its own that only the user can read.
    [[nodiscard]] std::optional<rpc::Access> remote() const;
    [[nodiscard]] Result<> save_remote(rpc::Access const& access);

private:
    std::filesystem::path remote_folder_;
};

} // namespace quid::gui
