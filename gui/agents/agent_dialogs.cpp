#include "quid/gui/agents/agent_dialogs.hpp"

#include "quid/gui/dialogs/settings_edit.hpp"

namespace quid::gui {
namespace {

using LimitsPage = std::function<void(Form&, SettingsEdit&)>;

void open_agent_limits(QWidget* parent, DaemonMirror& daemon, QString const& title, bool api::Settings::* its_switch,
                       LimitsPage const& fill) {
    auto const form = std::make_shared<Form>();
    auto const edit = std::make_shared<SettingsEdit>(SettingsEdit{daemon.settings()});
    auto* const page = form->begin_dialog(title);
    fill(*form, *edit);
    auto* const dialog = new Dialog(parent, title);
    dialog->set_width(84);
    dialog->arrange(column({page}), edit->found.*its_switch ? Words::tr("Save") : Words::tr("Switch on"), [=, &daemon] {
        auto request = edit->gather(*form);
        dialog->submit(daemon, request.set(its_switch, true));
    });
    dialog->open();
}

Editable<double> in_gibibytes(Editable<std::int64_t> const& mebibytes) {
    return {static_cast<double>(mebibytes.value) / 1024,
            [mebibytes](double chosen) { mebibytes.change(qRound64(chosen * 1024)); }};
}

} // namespace

void open_seedbox_limits(QWidget* parent, DaemonMirror& daemon) {
    using api::Settings;
    auto const fill = [&daemon](Form& form, SettingsEdit& setting) {
        auto const standard = daemon.facts().standard_price;
        form.number(in_gibibytes(setting(&Settings::seedbox_space)), Words::tr("&Disk space"),
                    {0, 1e6, Words::tr("GiB"), 2});
        form.folder(daemon, setting(&Settings::seedbox_dir), Words::tr("&Folder"),
                    Words::tr("“Quid seedbox” among your downloads"));
        form.number(setting(&Settings::seedbox_budget), Words::tr("&Budget"), credits_range());
        form.period(setting(&Settings::seedbox_period_minutes), Words::tr("F&or every"), std::chrono::minutes(1));
        form.hint(Words::tr("With a budget of 0, it takes only torrents that are free for members."));
        form.section(Words::tr("Selling"));
        form.optional_number(setting(&Settings::seedbox_lowest_price), Words::tr("Ask at least"), price_range(),
                             standard / 2);
        form.optional_number(setting(&Settings::seedbox_highest_price), Words::tr("Ask at most"), price_range(),
                             standard);
        form.period(setting(&Settings::seedbox_trial_minutes), Words::tr("&Try each choice for"),
                    std::chrono::minutes(1));
        form.hint(Words::tr("It sets prices by demand. Without ticks, its bounds follow the standard price, which is "
                            "%1. A choice may earn less than it cost.")
                      .arg(price_text(standard)));
    };
    open_agent_limits(parent, daemon, Words::tr("What the seedbox may use"), &Settings::seedbox, fill);
}

void open_patron_limits(QWidget* parent, DaemonMirror& daemon) {
    using api::Settings;
    auto const fill = [](Form& form, SettingsEdit& setting) {
        form.number(setting(&Settings::patron_budget), Words::tr("&Budget"), credits_range());
        form.period(setting(&Settings::patron_period_minutes), Words::tr("F&or every"), std::chrono::minutes(1));
        form.hint(Words::tr("These credits go to other members, and do not come back."));
        form.section(Words::tr("Beside the torrents that you name"));
        form.flag(setting(&Settings::patron_catalogue), Words::tr("&Look after the catalogue's rare torrents"));
        form.number(setting(&Settings::patron_most_seeders), Words::tr("With at &most"),
                    range_of(&Settings::patron_most_seeders, Words::tr("seeders")));
        form.number(setting(&Settings::patron_least_age_days), Words::tr("Listed for at l&east"),
                    range_of(&Settings::patron_least_age_days, Words::tr("days")));
    };
    open_agent_limits(parent, daemon, Words::tr("What the patron may spend"), &Settings::patron, fill);
}

} // namespace quid::gui
