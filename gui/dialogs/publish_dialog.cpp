#include "quid/gui/dialogs/publish_dialog.hpp"

#include "quid/gui/widgets/form.hpp"

#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>

namespace quid::gui {
namespace {

QLabel* entry_title(api::CatalogueEntry const& entry) {
    auto* const line = new ElidedLabel(one_line(entry.name));
    line->setFont(scaled_font(1.15, QFont::DemiBold));
    return line;
}

class EntryEditor : public Dialog {
    Q_DECLARE_TR_FUNCTIONS(EntryEditor)

public:
    EntryEditor(QWidget* parent, DaemonMirror& daemon, api::CatalogueEntry const& entry)
        : Dialog(parent, entry.is_ours ? tr("Edit the entry") : tr("Publish in the catalogue")), daemon_(daemon),
          hash_(entry.hash), is_listed_(entry.is_ours) {
        auto* const form = form_layout();
        add_field(form, tr("&Name"), name_);
        name_->setText(one_line(entry.name));
        name_->setCursorPosition(0);
        fields_.emplace(form).fill(entry.description, entry.tags);
        questions_ = panel(column({{form, 1}, paragraph(publishing_terms(), Tone::muted)}, 12));
        arrange(column({{questions_, 1}, outcome_}), is_listed_ ? tr("Save") : tr("Publish"),
                [this] { outcome_->isHidden() ? publish() : accept(); });
    }

private:
    void publish() {
        api::PublishTorrent request{hash_, name_->text().toStdString()};
        // An entry that the catalogue does not show yet must not lose its words to empty fields.
        if (is_listed_ || !fields_->description().empty()) {
            request.description = fields_->description();
        }
        if (is_listed_ || !fields_->tags().empty()) {
            request.tags = fields_->tags();
        }
        set_busy(true);
        daemon_.connection().ask(request, this, [this](Result<api::Published> const& reply) {
            set_busy(false);
            if (!reply) {
                complain(sentence(reply.error()));
            } else if (is_listed_ && !reply->awaits_approval && !reply->notice) {
                accept();
            } else {
                conclude(*reply);
            }
        });
    }

    void conclude(api::Published const& published) {
        questions_->hide();
        cancel_button()->hide();
        action_button()->setText(tr("Done"));
        tell_publication(*outcome_, published);
        fit_height(Fit::exactly);
    }

    DaemonMirror& daemon_;
    std::string hash_;
    bool is_listed_;
    QLineEdit* name_ = new QLineEdit;
    std::optional<ListingFields> fields_;
    QWidget* questions_;
    Notice* outcome_ = new Notice;
};

/// Words that await approval are newer than those in the catalogue.
std::optional<api::CatalogueEntry> find_newest_entry(rpc::Client const& client, std::string const& hash) {
    auto const pending = client.call(api::GetCommunity()).value_or(api::CommunityFacts()).pending;
    auto const found = std::ranges::find(pending, hash, &api::CatalogueEntry::hash);
    return found == pending.end() ? find_entry(client, hash) : *found;
}

} // namespace

ListingFields::ListingFields(QFormLayout* form)
    : description_(new QPlainTextEdit), tags_(line_edit({}, tr("With commas between them, as in: music, live"))) {
    description_->setPlaceholderText(tr("What it is, for members who search"));
    description_->setTabChangesFocus(true);
    description_->setFixedHeight(description_->fontMetrics().height() * 4 + 20);
    add_field(form, tr("&Description"), description_);
    add_field(form, tr("T&ags"), tags_);
}

void ListingFields::fill(std::string const& description, std::vector<std::string> const& tags) {
    description_->setPlainText(QString::fromStdString(description));
    tags_->setText(qt_strings(tags).join(", "));
}

std::string ListingFields::description() const {
    return description_->toPlainText().trimmed().toStdString();
}

std::vector<std::string> ListingFields::tags() const {
    return comma_list(tags_->text());
}

QString publishing_terms() {
    return Words::tr("Every member can find it by its name and these words. Nobody is told your account, and you can "
                     "withdraw the entry.");
}

void tell_publication(Notice& notice, api::Published const& published) {
    auto const outcome = published.awaits_approval
                             ? Words::tr("The entry appears in the catalogue once the operator approves it.")
                             : Words::tr("It is in the catalogue.");
    if (published.notice) {
        notice.say(outcome + ' ' + sentence(QString::fromStdString(*published.notice)), Tone::warning);
    } else {
        notice.say(outcome, published.awaits_approval ? Tone::accent : Tone::earned);
    }
}

std::optional<api::CatalogueEntry> find_entry(rpc::Client const& client, std::string const& hash) {
    auto const entries = client.call(api::SearchCatalogue{.words = hash}).value_or(api::SearchResults()).entries;
    // Another entry may name the hash in its description.
    auto const found = std::ranges::find(entries, hash, &api::CatalogueEntry::hash);
    return found == entries.end() ? std::nullopt : std::optional(*found);
}

bool can_publish(DaemonMirror const& daemon, Torrent const& torrent) {
    return daemon.wallet().member && !daemon.wallet().closed && !daemon.wallet().removed &&
           daemon.settings().member_tracker && torrent.paid && torrent.is_whole &&
           torrent.state == TorrentState::seeding;
}

void open_publishing(QWidget* parent, DaemonMirror& daemon, Torrent const& torrent) {
    api::CatalogueEntry const draft{.hash = torrent.hash.toStdString(), .name = torrent.name.toStdString()};
    daemon.connection().run(parent, [=, &daemon](rpc::Client const& client) {
        return [=, &daemon, listed = find_newest_entry(client, draft.hash)] {
            if (listed && !listed->is_ours) {
                Q_EMIT daemon.refused(
                    Words::tr("Another member has already published it, as “%1”.").arg(excerpt(listed->name, 80)));
            } else {
                open_entry_editor(parent, daemon, listed.value_or(draft));
            }
        };
    });
}

QDialog* open_entry_editor(QWidget* parent, DaemonMirror& daemon, api::CatalogueEntry const& entry) {
    auto* const dialog = new EntryEditor(parent, daemon, entry);
    dialog->open();
    return dialog;
}

QDialog* open_withdrawal(QWidget* parent, DaemonMirror& daemon, api::CatalogueEntry const& entry) {
    auto* const dialog = new Dialog(parent, Words::tr("Withdraw the entry"));
    dialog->arrange(
        column({entry_title(entry),
                paragraph(Words::tr("It leaves the catalogue. The torrent and its files stay, and members who have "
                                    "its link can still download it.")),
                stretch},
               12),
        Words::tr("Withdraw"),
        [dialog, &daemon, hash = entry.hash] { dialog->submit(daemon, api::WithdrawEntry{hash}); }, Emphasis::danger);
    dialog->open();
    return dialog;
}

QDialog* open_report(QWidget* parent, DaemonMirror& daemon, api::CatalogueEntry const& entry) {
    auto* const dialog = new Dialog(parent, Words::tr("Report to the operator"));
    auto* const reason = line_edit(Words::tr("Reason"), Words::tr("What is wrong with it?"));
    auto* const terms = paragraph(
        Words::tr("The operator sees your reason, but not your account, and can remove the entry."), Tone::muted);
    dialog->arrange(column({entry_title(entry), reason, terms, stretch}, 12), Words::tr("Report"),
                    [dialog, reason, &daemon, hash = entry.hash] {
                        dialog->submit(daemon, api::ReportEntry{hash, reason->text().toStdString()});
                    });
    dialog->open();
    return dialog;
}

} // namespace quid::gui
