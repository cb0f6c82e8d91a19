#include "quid/gui/dialogs/torrent_dialogs.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/rpc/schema/adding.hpp"
#include "quid/gui/widgets/form.hpp"

#include <QCheckBox>
#include <QLineEdit>
#include <QPushButton>
#include <QRadioButton>
#include <QTabWidget>

namespace quid::gui {
namespace {

QLabel* subject_line(std::vector<TorrentPtr> const& torrents) {
    auto* const line =
        new ElidedLabel(torrents.size() == 1 ? torrents.front()->name : torrents_text(std::ssize(torrents)));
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

using api::Choices;

/// A torrent as the dialog found it, and the user's changes.
struct ChoicesEdit {
    api::TorrentFields found;
    Choices changes;

    template <class T>
    Editable<T> operator()(T const& shown, std::optional<T> Choices::* member) {
        return {shown, [this, member](T const& chosen) { (changes.*member).emplace(chosen); }};
    }
};

bool names_community(api::TorrentFields const& torrent) {
    return torrent.magnet_link.find("&x.quid=") != std::string::npos;
}

bool is_of_private_tracker(api::TorrentFields const& torrent) {
    return torrent.is_private && !names_community(torrent);
}

void add_selling(Form& form, ChoicesEdit& choice, std::vector<api::TorrentFields> const& all, qint64 standard_price) {
    auto const& torrent = choice.found;
    // A price that it has from an earlier release can still be taken off.
    if (std::ranges::any_of(all, is_of_private_tracker) && !torrent.own_price && !torrent.free_rate) {
        form.hint(Words::tr("A private tracker's torrent cannot have a price. That would cut off its peers, and the "
                            "tracker would ban you."));
        return;
    }
    form.optional_number(choice(torrent.own_price, &Choices::price), Words::tr("Price"), price_range(),
                         torrent.price.value_or(standard_price));
    if (std::ranges::any_of(all, names_community)) {
        form.hint(Words::tr("Without the tick, you ask the torrent's own price. 0 makes it free for members."));
        return;
    }
    form.optional_number(choice(torrent.free_rate, &Choices::free_rate), Words::tr("Serve others free at"),
                         speed_range(), 100);
    form.hint(Words::tr("A price makes a free torrent a paid one on this computer, and 0 makes it free for members "
                        "only. With a free speed as well, everyone still gets it slowly, and members can pay for full "
                        "speed."));
}

QWidget* money_options(Form& form, ChoicesEdit& choice, std::vector<api::TorrentFields> const& all,
                       qint64 standard_price) {
    auto const& torrent = choice.found;
    auto* const page = form.begin_page();
    form.section(Words::tr("Buying"));
    form.optional_number(choice(torrent.own_budget, &Choices::budget), Words::tr("Budget"), credits_range(),
                         torrent.budget);
    form.optional_number(choice(torrent.own_max_price, &Choices::max_price), Words::tr("Price limit"), price_range(),
                         torrent.max_price);
    form.hint(
        Words::tr("Spent so far: %1. Without ticks, a paid torrent may spend what its files cost at the price limit "
                  "in your settings, and any other torrent spends nothing.")
            .arg(credits_text(torrent.spent)));
    form.section(Words::tr("Selling"));
    add_selling(form, choice, all, standard_price);
    return page;
}

QWidget* limit_options(Form& form, ChoicesEdit& choice) {
    auto const& torrent = choice.found;
    auto* const page = form.begin_page();
    form.section(Words::tr("Transfer"));
    form.switched_number(choice(torrent.download_limit, &Choices::download_limit),
                         choice(torrent.download_limited, &Choices::download_limited), Words::tr("Limit download to"),
                         speed_range());
    form.switched_number(choice(torrent.upload_limit, &Choices::upload_limit),
                         choice(torrent.upload_limited, &Choices::upload_limited), Words::tr("Limit upload to"),
                         speed_range());
    form.choice(choice(torrent.bandwidth_priority, &Choices::bandwidth_priority), Words::tr("Bandwidth priority"),
                {{priority_text(1), 1}, {priority_text(0), 0}, {priority_text(-1), -1}});
    form.number(choice(torrent.peer_limit, &Choices::peer_limit), Words::tr("Most peers"), {2, 65535});
    form.flag(choice(torrent.sequential, &Choices::sequential), Words::tr("Download in order"));
    form.section(Words::tr("Stop seeding"));
    form.seeding_limit(choice(torrent.ratio_limit, &Choices::ratio_limit),
                       choice(torrent.ratio_mode, &Choices::ratio_mode), Words::tr("By ratio"), ratio_range());
    form.seeding_limit(choice(torrent.time_limit, &Choices::time_limit), choice(torrent.time_mode, &Choices::time_mode),
                       Words::tr("By time"), minutes_range());
    form.seeding_limit(choice(torrent.idle_limit, &Choices::idle_limit), choice(torrent.idle_mode, &Choices::idle_mode),
                       Words::tr("When idle"), minutes_range());
    return page;
}

void show_options(QWidget* parent, DaemonMirror& daemon, std::vector<TorrentPtr> const& torrents,
                  std::vector<api::TorrentFields> const& all) {
    auto const form = std::make_shared<Form>();
    auto const edit = std::make_shared<ChoicesEdit>(ChoicesEdit{all.front()});
    auto* const tabs = new QTabWidget;
    // Without a wallet, a price would only stop the torrent from being shared.
    if (daemon.wallet().member || all.front().mode != api::SaleMode::ordinary) {
        tabs->addTab(money_options(*form, *edit, all, daemon.facts().standard_price), Words::tr("Money"));
    }
    tabs->addTab(limit_options(*form, *edit), Words::tr("Limits"));

    auto* const dialog = new Dialog(parent, Words::tr("Budget, price and limits"));
    dialog->arrange(column({subject_line(torrents), tabs}), Words::tr("Save"), [=, &daemon] {
        edit->changes = {};
        form->commit();
        dialog->submit(daemon, api::SetTorrents{selection_of(torrents), edit->changes});
    });
    dialog->open();
}

struct SecondPurchase {
    api::Cost cost;
    /// If the torrent has a budget of its own, and that is too small.
    std::optional<std::int64_t> raised_budget;
};

Result<SecondPurchase> quote_second_purchase(rpc::Client const& client, Torrent const& torrent) {
    using Field = api::TorrentFields;
    QUID_TRY(fields, get_fields(client, torrent, {&Field::own_budget, &Field::spent}));
    QUID_TRY(cost, client.call(api::GetCost{.torrents = torrent.selection()}));
    // Pieces whose key is overdue may yet be paid for, beside their replacements.
    auto const needed = fields.spent + cost.budget * (torrent.wait_reason == WaitReason::key_overdue ? 2 : 1);
    return SecondPurchase{cost, fields.own_budget.value_or(needed) < needed ? std::optional(needed) : std::nullopt};
}

void show_second_purchase(QWidget* parent, DaemonMirror& daemon, TorrentPtr const& torrent,
                          SecondPurchase const& purchase) {
    auto* const dialog = new Dialog(parent, Words::tr("Buy again"));
    auto* const consequence = new Notice;
    auto* const raise = new QCheckBox(
        Words::tr("&Raise this torrent's budget to %1").arg(credits_text(purchase.raised_budget.value_or(0))));
    dialog->arrange(column({subject_line({torrent}), consequence, raise, stretch}, 12), Words::tr("Pay again"),
                    [=, &daemon] {
                        if (raise->isChecked()) {
                            api::SetTorrents request{torrent->selection()};
                            request.choices.budget.emplace(purchase.raised_budget);
                            daemon.change(request);
                        }
                        dialog->submit(daemon, api::Act<api::Action::buy_again>{torrent->selection()});
                    });
    raise->setChecked(purchase.raised_budget.has_value());
    raise->setVisible(raise->isChecked());
    auto const advice =
        torrent->wait_reason == WaitReason::key_overdue
            ? Words::tr("The first seller may still be paid for these pieces, and then you pay for them twice.")
            : Words::tr("You have paid for this before. If you still have the files, put them back instead.");
    auto const& cost = purchase.cost;
    consequence->say(
        cost.price ? Words::tr("%1 The missing %2 cost %3.").arg(advice, size_text(cost.bytes), credits_text(cost.cost))
                   : advice,
        Tone::warning);
    dialog->open();
}

} // namespace

api::Selection selection_of(std::vector<TorrentPtr> const& torrents) {
    std::vector<api::TorrentName> hashes;
    hashes.reserve(torrents.size());
    for (auto const& torrent : torrents) {
        hashes.emplace_back(torrent->hash.toStdString());
    }
    return hashes;
}

void open_removal(QWidget* parent, DaemonMirror& daemon, std::vector<TorrentPtr> const& torrents) {
    auto* const dialog = new Dialog(parent, Words::tr("Remove"));
    auto* const with_files = new QCheckBox(Words::tr("Also &delete the files"));
    auto* const consequence = new Notice;
    dialog->arrange(
        column({subject_line(torrents), with_files, consequence, stretch}, 12), {},
        [=, &daemon] { dialog->submit(daemon, api::RemoveTorrents{selection_of(torrents), with_files->isChecked()}); },
        Emphasis::danger);
    auto const explain = [=](bool deletes) {
        consequence->say(deletes ? deletion_warning(torrents) : Words::tr("Sharing stops. The files stay on the disk."),
                         deletes ? Tone::danger : Tone::muted);
        dialog->action_button()->setText(deletes ? Words::tr("Remove and delete") : Words::tr("&Remove"));
        dialog->prefer(deletes ? dialog->cancel_button() : dialog->action_button());
        dialog->fit_height();
    };
    QObject::connect(with_files, &QCheckBox::toggled, dialog, explain);
    explain(false);
    dialog->open();
}

void open_replacement(QWidget* parent, DaemonMirror& daemon, TorrentPtr const& torrent) {
    auto* const dialog = new Dialog(parent, Words::tr("Replace the file"));
    auto* const consequence = new Notice;
    dialog->arrange(
        column({subject_line({torrent}), consequence, stretch}, 12), Words::tr("Overwrite"),
        [=, &daemon] { dialog->submit(daemon, api::Act<api::Action::replace>{torrent->selection()}); },
        Emphasis::danger);
    consequence->say(
        Words::tr(
            "Whatever differs from the torrent is overwritten, such as changes that you made. This cannot be undone."),
        Tone::danger);
    dialog->open();
}

void open_second_purchase(QWidget* parent, DaemonMirror& daemon, TorrentPtr const& torrent) {
    daemon.connection().run(parent, [=, &daemon](rpc::Client const& client) {
        return [=, &daemon, purchase = quote_second_purchase(client, *torrent)] {
            if (purchase) {
                show_second_purchase(parent, daemon, torrent, *purchase);
            } else {
                Q_EMIT daemon.refused(sentence(purchase.error()));
            }
        };
    });
}

void open_move(QWidget* parent, DaemonMirror& daemon, std::vector<TorrentPtr> const& torrents) {
    auto* const dialog = new Dialog(parent, Words::tr("Move files"));
    auto* const folder = line_edit(Words::tr("New folder"));
    folder->setText(torrents.front()->folder);
    auto* const move = new QRadioButton(Words::tr("&Move the files to this folder"));
    auto* const find = new QRadioButton(Words::tr("The files are &already there"));
    auto* const body = column({subject_line(torrents), folder_row(daemon, folder), move, find, stretch}, 10);
    dialog->arrange(body, Words::tr("Apply"), [=, &daemon] {
        dialog->submit(daemon, api::LocateTorrents{selection_of(torrents), folder->text().trimmed().toStdString(),
                                                   move->isChecked()});
    });
    (torrents.front()->wait_reason == WaitReason::data_missing ? find : move)->setChecked(true);
    dialog->open();
}

void open_torrent_saving(QWidget* parent, DaemonMirror& daemon, std::string const& hash, QString const& name,
                         std::function<void(Error const&)> const& failed) {
    auto const export_to = [hash](rpc::Client const& client, QString const& path) -> Result<> {
        QUID_TRY(exported, client.call(api::ExportTorrent{hash}));
        QUID_TRY(contents, from_base64(exported.metainfo));
        return write_file(path.toStdString(), contents, Readers::everyone);
    };
    // A link's name may hold slashes, which would lead the chooser to another folder.
    auto const file_name = QString(name).replace('/', '_') + ".torrent";
    choose_new_file(parent, Words::tr("Save the torrent file"), file_name, [=, &daemon](QString const& path) {
        daemon.connection().run(parent, [=](rpc::Client const& client) {
            return [failed, saved = export_to(client, path)] {
                if (!saved) {
                    failed(saved.error());
                }
            };
        });
    });
}

void open_options(QWidget* parent, DaemonMirror& daemon, std::vector<TorrentPtr> const& torrents) {
    using Field = api::TorrentFields;
    api::FieldList const fields{&Field::budget,           &Field::max_price,     &Field::price,
                                &Field::own_budget,       &Field::own_max_price, &Field::own_price,
                                &Field::free_rate,        &Field::spent,         &Field::download_limit,
                                &Field::download_limited, &Field::upload_limit,  &Field::upload_limited,
                                &Field::peer_limit,       &Field::sequential,    &Field::ratio_limit,
                                &Field::ratio_mode,       &Field::time_limit,    &Field::time_mode,
                                &Field::idle_limit,       &Field::idle_mode,     &Field::bandwidth_priority,
                                &Field::is_private,       &Field::magnet_link,   &Field::mode};
    daemon.connection().run(parent, [=, &daemon](rpc::Client const& client) {
        return [=, &daemon, listing = client.call(api::GetTorrents{selection_of(torrents), fields})] {
            if (!listing) {
                Q_EMIT daemon.refused(sentence(listing.error()));
            } else if (!listing->torrents.empty()) {
                show_options(parent, daemon, torrents, listing->torrents);
            }
        };
    });
}

} // namespace quid::gui
