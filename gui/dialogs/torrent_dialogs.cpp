#include "quid/gui/dialogs/torrent_dialogs.hpp"

#include "quid/gui/widgets/form.hpp"

#include <QCheckBox>
#include <QJsonArray>
#include <QLineEdit>
#include <QPushButton>
#include <QRadioButton>
#include <QTabWidget>

namespace quid::gui {
namespace {

QLabel* subject_line(std::vector<TorrentPtr> const& torrents) {
    auto* const line =
        new ElidedLabel(torrents.size() == 1 ? torrents.front()->name
                                             : Words::tr("%1 torrents").arg(number_text(std::ssize(torrents))));
    line->setFont(scaled_font(1.15, QFont::DemiBold));
    return line;
}

QString deletion_warning(std::vector<TorrentPtr> const& torrents) {
    double bytes = 0;
    qint64 spent = 0;
    for (auto const& torrent : torrents) {
        bytes += torrent->progress * static_cast<double>(torrent->size);
        spent += torrent->spent;
    }
    auto const warning =
        Words::tr("%1 will be deleted for good, and not put in the trash.").arg(size_text(qRound64(bytes)));
    return spent > 0 ? warning + ' ' + Words::tr("You paid %1 for these files.").arg(credits_text(spent)) : warning;
}

QWidget* money_options(Form& form, QJsonObject const& torrent, qint64 standard_price) {
    auto* const page = form.begin_page();
    form.section(Words::tr("Buying"));
    form.optional_number("budget", Words::tr("Spend at most"), credits_range(), torrent[u"budget"].toDouble());
    form.optional_number("maxPrice", Words::tr("Pay at most"), price_range(), torrent[u"maxPrice"].toDouble());
    form.hint(
        Words::tr("Spent so far: %1. Without ticks, a paid torrent may spend what its files cost at the price limit "
                  "in your settings, and any other torrent spends nothing.")
            .arg(credits_text(torrent[u"spent"].toInteger())));
    form.section(Words::tr("Selling"));
    form.optional_number("price", Words::tr("Ask my own price"), price_range(),
                         torrent[u"price"].toDouble(static_cast<double>(standard_price)));
    form.optional_number("freeRate", Words::tr("Serve others free at"), speed_range(), 100);
    form.hint(Words::tr("A price makes a free torrent a paid one on this computer. With a free speed as well, everyone "
                        "still gets it slowly, and members can pay for full speed."));
    return page;
}

QWidget* limit_options(Form& form) {
    auto* const page = form.begin_page();
    form.section(Words::tr("Transfer"));
    form.switched_number("downloadLimit", "downloadLimited", Words::tr("Limit download to"), speed_range());
    form.switched_number("uploadLimit", "uploadLimited", Words::tr("Limit upload to"), speed_range());
    form.number("peer-limit", Words::tr("Most peers"), {2, 65535});
    form.flag("sequentialDownload", Words::tr("Download in order, to watch or listen early"));
    form.section(Words::tr("Stop seeding"));
    form.seeding_limit("seedRatioLimit", "seedRatioMode", Words::tr("By ratio"), ratio_range());
    form.seeding_limit("seedTimeLimit", "seedTimeMode", Words::tr("By time"), minutes_range());
    form.seeding_limit("seedIdleLimit", "seedIdleMode", Words::tr("When idle"), minutes_range());
    return page;
}

void show_options(QWidget* parent, Session& session, std::vector<TorrentPtr> const& torrents,
                  QJsonObject const& first) {
    // The daemon reports the values in force under the names by which it takes the user's own.
    auto own = first;
    own["budget"] = first[u"ownBudget"];
    own["maxPrice"] = first[u"ownMaxPrice"];
    own["price"] = first[u"ownPrice"];
    auto const form = std::make_shared<Form>(own);
    auto* const tabs = new QTabWidget;
    tabs->addTab(money_options(*form, first, session.settings()[u"standard-price"].toInteger()), Words::tr("Money"));
    tabs->addTab(limit_options(*form), Words::tr("Limits"));

    auto* const dialog = new Dialog(parent, Words::tr("Budget, price and limits"));
    dialog->arrange(column({subject_line(torrents), tabs}), Words::tr("Save"), [=, &session] {
        auto request = form->changes();
        request["ids"] = ids_of(torrents);
        dialog->submit(session, "torrent-set", request);
    });
    dialog->open();
}

} // namespace

QJsonArray ids_of(std::vector<TorrentPtr> const& torrents) {
    QJsonArray ids;
    for (auto const& torrent : torrents) {
        ids.append(torrent->hash);
    }
    return ids;
}

void open_removal(QWidget* parent, Session& session, std::vector<TorrentPtr> const& torrents) {
    auto* const dialog = new Dialog(parent, Words::tr("Remove"));
    auto* const with_files = new QCheckBox(Words::tr("Also &delete the files"));
    auto* const consequence = new Notice;
    dialog->arrange(
        column({subject_line(torrents), with_files, consequence, stretch}, 12), {},
        [=, &session] {
            dialog->submit(session, "torrent-remove",
                           {{"ids", ids_of(torrents)}, {"delete-local-data", with_files->isChecked()}});
        },
        Emphasis::danger);
    auto const explain = [=](bool deletes) {
        consequence->say(deletes ? deletion_warning(torrents) : Words::tr("Sharing stops. The files stay on the disk."),
                         deletes ? Tone::danger : Tone::muted);
        dialog->action_button()->setText(deletes ? Words::tr("Remove and delete") : Words::tr("&Remove"));
        dialog->fit_height();
    };
    QObject::connect(with_files, &QCheckBox::toggled, dialog, explain);
    explain(false);
    dialog->open();
}

void open_move(QWidget* parent, Session& session, std::vector<TorrentPtr> const& torrents) {
    auto* const dialog = new Dialog(parent, Words::tr("Move files"));
    auto* const folder = line_edit(Words::tr("New folder"));
    folder->setText(torrents.front()->folder);
    auto* const move = new QRadioButton(Words::tr("&Move the files to this folder"));
    auto* const find = new QRadioButton(Words::tr("The files are &already there"));
    auto* const body = column({subject_line(torrents), folder_row(session, folder), move, find, stretch}, 10);
    dialog->arrange(body, Words::tr("Apply"), [=, &session] {
        dialog->submit(
            session, "torrent-set-location",
            {{"ids", ids_of(torrents)}, {"location", folder->text().trimmed()}, {"move", move->isChecked()}});
    });
    (torrents.front()->wait_reason == "data-missing" ? find : move)->setChecked(true);
    dialog->open();
}

void open_options(QWidget* parent, Session& session, std::vector<TorrentPtr> const& torrents) {
    auto const fields =
        QString("budget maxPrice price ownBudget ownMaxPrice ownPrice freeRate spent downloadLimit "
                "downloadLimited uploadLimit uploadLimited peer-limit sequentialDownload seedRatioLimit "
                "seedRatioMode seedTimeLimit seedTimeMode seedIdleLimit seedIdleMode");
    QJsonObject const request{{"ids", torrents.front()->hash},
                              {"fields", QJsonArray::fromStringList(fields.split(' '))}};
    session.connection().ask("torrent-get", request, parent, [=, &session](Reply const& reply) {
        if (reply) {
            show_options(parent, session, torrents, reply->value(u"torrents")[0].toObject());
        } else {
            Q_EMIT session.refused(sentence(reply.error()));
        }
    });
}

} // namespace quid::gui
