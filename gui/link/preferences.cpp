#include "quid/gui/link/preferences.hpp"

namespace quid::gui {

Preferences::Preferences(std::filesystem::path const& folder)
    : QSettings(QString::fromStdString(folder / "desktop.ini"), IniFormat), remote_folder_(folder / "remote") {
    if (!contains("version")) {
        setValue("version", 1);
    }
}

std::optional<rpc::Access> Preferences::remote() const {
    auto const access = rpc::read_access(remote_folder_);
    return access ? std::optional(*access) : std::nullopt;
}

Result<> Preferences::save_remote(rpc::Access const& access) {
    QUID_CHECK(make_private_folder(remote_folder_));
    return rpc::write_access(remote_folder_, access);
}

} // namespace quid::gui
