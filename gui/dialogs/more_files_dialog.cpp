#include "quid/gui/dialogs/more_files_dialog.hpp"

#include "quid/gui/dialogs/cost_panel.hpp"
#include "quid/gui/widgets/dialog.hpp"

#include <QCheckBox>

namespace quid::gui {
namespace {

struct FurtherCost {
    /// Of the newly ticked files alone.
    qint64 bytes = 0;
    qint64 cost = 0;
    /// Of all that is then missing.
    api::Cost rest;
    /// If the budget that would be in force is too small.
    std::optional<std::int64_t> raised_budget;
    qint64 most = 0;
};

Result<FurtherCost> quote_more_files(rpc::Client const& client, Torrent const& torrent, api::FileChoices const& files,
                                     std::optional<std::int64_t> default_budget) {
    using Field = api::TorrentFields;
    QUID_TRY(before, client.call(api::GetCost{.torrents = torrent.selection()}));
    QUID_TRY(after, client.call(api::GetCost{.torrents = torrent.selection(), .files = files}));
    QUID_TRY(fields, get_fields(client, torrent, {&Field::own_budget, &Field::spent}));
    auto const most = std::max(after.uncapped_budget.value_or(after.budget), after.cost);
    auto const needed = fields.spent + most;
    // Without either limit, the daemon's budget grows with the files.
    auto const limit = fields.own_budget ? fields.own_budget : default_budget;
    return FurtherCost{after.bytes - before.bytes, after.cost - before.cost, after,
                       limit.value_or(needed) < needed ? std::optional(needed) : std::nullopt, most};
}

void show_more_files(QWidget* parent, DaemonMirror& daemon, Torrent const& torrent, api::FileChoices const& files,
                     FurtherCost const& further) {
    auto* const dialog = new Dialog(parent, Words::tr("Download more files"));
    dialog->set_width(84);
    auto* const name = new ElidedLabel(torrent.name);
    name->setFont(scaled_font(1.15, QFont::DemiBold));
    auto* const cost = new Figure(Words::tr("These files cost"));
    cost->say(credits_text(further.cost), Words::tr("for %1").arg(size_text(further.bytes)));
    auto* const most = new Figure(Words::tr("The most it can cost"), Tone::spent);
    most->say(credits_text(further.most), Words::tr("to complete the torrent"));
    auto* const balance = new Figure(Words::tr("Your balance"));
    balance->say(credits_text(daemon.wallet().total), {});
    auto* const raise = new QCheckBox(
        Words::tr("&Raise this torrent's budget to %1").arg(credits_text(further.raised_budget.value_or(0))));
    auto* const warning = new Notice;
    dialog->arrange(column({name, card(row({{cost, 1}, {most, 1}, {balance, 1}}, 18)), raise, warning, stretch}, 12),
                    Words::tr("Download"), [=, &daemon, selection = torrent.selection()] {
                        api::SetTorrents request{selection, {files}};
                        if (raise->isChecked()) {
                            request.choices.budget.emplace(further.raised_budget);
                        }
                        dialog->submit(daemon, request);
                    });
    raise->setChecked(further.raised_budget.has_value());
    raise->setVisible(raise->isChecked());
    warning->say(shortage_text(daemon.wallet(), further.rest.cost), Tone::warning);
    dialog->open();
}

} // namespace

void open_more_files(QWidget* parent, DaemonMirror& daemon, Torrent const& torrent, api::FileChoices const& files) {
    daemon.connection().run(parent, [=, &daemon, limit = daemon.settings().default_budget](rpc::Client const& client) {
        return [=, &daemon, further = quote_more_files(client, torrent, files, limit)] {
            if (!further) {
                Q_EMIT daemon.refused(sentence(further.error()));
            } else if (further->bytes > 0) {
                show_more_files(parent, daemon, torrent, files, *further);
            } else {
                daemon.change(api::SetTorrents{torrent.selection(), {files}});
            }
        };
    });
}

} // namespace quid::gui
