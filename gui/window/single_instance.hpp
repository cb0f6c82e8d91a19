// One window for each folder, so that a click on a magnet link reaches the window that is open.
#pragma once

#include <QStringList>

#include <filesystem>
#include <functional>

class QObject;

namespace quid::gui {

/// Returns false if the folder has no window to take them.
[[nodiscard]] bool hand_over(std::filesystem::path const& folder, QStringList const& sources);
/// For as long as `owner` lives.
void listen_for_handovers(std::filesystem::path const& folder, QObject& owner,
                          std::function<void(QStringList const&)> const& received);

} // namespace quid::gui
