#include "quid/gui/window/import_offer.hpp"

#include "quid/daemon/rpc/schema/importing.hpp"
#include "quid/gui/dialogs/import_dialog.hpp"

namespace quid::gui {
namespace {

constexpr Switch import_answered{"import-answered", false};

void offer_import(Notice* notice, DaemonMirror& daemon, Preferences& preferences, api::OtherClient client) {
    auto const dismiss = [notice, &daemon, &preferences] {
        preferences.turn(import_answered, true);
        notice->hide();
        daemon.refresh_soon();
    };
    auto const accept = [notice, &daemon, dismiss] {
        dismiss();
        open_import(notice->window(), daemon);
    };
    notice->say(Words::tr("You have used %1. Quid can take its torrents over, without downloading them again.")
                    .arg(QString::fromStdString(std::string(title_of(client)))),
                Tone::accent, {{Words::tr("Import…"), accept}, {Words::tr("No, thanks"), dismiss}});
}

} // namespace

Notice* import_offer(DaemonMirror& daemon, Preferences& preferences) {
    auto* const notice = new Notice;
    QObject::connect(
        &daemon, &DaemonMirror::refreshed, notice, [notice, &daemon, &preferences, has_looked = false]() mutable {
            if (!daemon.is_connected() || std::exchange(has_looked, true) || !daemon.torrents().empty() ||
                preferences.is_on(import_answered)) {
                return;
            }
            daemon.connection().ask(api::FindImports(), notice,
                                    [notice, &daemon, &preferences](Result<api::ImportSources> const& found) {
                                        if (found && !found->sources.empty()) {
                                            offer_import(notice, daemon, preferences, found->sources.front().client);
                                            daemon.refresh_soon();
                                        }
                                    });
        });
    return notice;
}

} // namespace quid::gui
