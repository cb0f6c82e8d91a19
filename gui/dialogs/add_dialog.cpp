#include "quid/gui/dialogs/add_dialog.hpp"

#include "quid/gui/dialogs/cost_panel.hpp"
#include "quid/gui/widgets/form.hpp"

#include <QCheckBox>
#include <QFormLayout>
#include <QJsonArray>
#include <QLineEdit>
#include <QPushButton>

namespace quid::gui {
namespace {

void merge_into(QJsonObject& request, QJsonObject const& more) {
    for (auto const& key : more.keys()) {
        request[key] = more[key];
    }
}

/// What adding a torrent and approving one have in common.
class ChoiceDialog : public Dialog {
    Q_DECLARE_TR_FUNCTIONS(ChoiceDialog)

public:
    ChoiceDialog(QWidget* parent, Session& session, QString const& title, QString const& name)
        : Dialog(parent, title), session_(session) {
        set_width(92);
        auto* const name_line = new ElidedLabel(name);
        name_line->setFont(scaled_font(1.2, QFont::DemiBold));
        body_ = column({column({name_line, summary_}, 2)}, 12);
    }

    [[nodiscard]] QBoxLayout* body() const { return body_; }

    void add_files(std::vector<File> files) {
        files_ = new FileTree(false, [this](QString const&, QJsonArray const&) { follow_files(); });
        files_->setProperty("framed", true);
        auto const rows = static_cast<int>(std::clamp<std::size_t>(files.size() == 1 ? 1 : files.size() + 1, 1, 6));
        files_->setMinimumHeight((fontMetrics().height() + 13) * (rows + 1) + 10);
        files_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
        files_->show_files(std::move(files));
        body_->addWidget(files_, 1);
    }

    void add_cost(qint64 price, qint64 piece_size, qint64 spent) {
        cost_ = new CostPanel(session_, price, piece_size, spent);
        body_->addWidget(cost_);
    }

    void add_remark(QString const& text, Tone tone) {
        auto* const remark = new Notice;
        remark->setParent(this);
        remark->say(text, tone);
        body_->addWidget(remark);
    }

    /// Call it once the dialog is arranged.
    void follow_files() {
        if (files_ == nullptr) {
            summary_->setText(tr("Magnet link: its files and its size are not known yet"));
            return;
        }
        qint64 count = 0;
        wanted_bytes_ = 0;
        for (auto const& file : files_->files()) {
            count += file.wanted ? 1 : 0;
            wanted_bytes_ += file.wanted ? file.size : 0;
        }
        auto const all = std::ssize(files_->files());
        summary_->setText(
            all == 1 ? size_text(wanted_bytes_)
                     : tr("%1 in %2 of %3 files").arg(size_text(wanted_bytes_), number_text(count), number_text(all)));
        action_button()->setEnabled(count > 0);
        if (cost_ != nullptr) {
            cost_->set_files(files_->files());
        }
        wanted_changed();
        fit_height();
    }

    [[nodiscard]] QJsonObject choices() const {
        auto chosen = files_ != nullptr ? files_->choices() : QJsonObject();
        if (cost_ != nullptr) {
            merge_into(chosen, cost_->choices());
        }
        return chosen;
    }

protected:
    virtual void wanted_changed() {}
    [[nodiscard]] qint64 wanted_bytes() const { return wanted_bytes_; }
    [[nodiscard]] Session& session() const { return session_; }

private:
    Session& session_;
    QBoxLayout* body_;
    QLabel* summary_ = label({}, Tone::muted);
    FileTree* files_ = nullptr;
    CostPanel* cost_ = nullptr;
    qint64 wanted_bytes_ = 0;
};

class AddDialog : public ChoiceDialog {
    Q_DECLARE_TR_FUNCTIONS(AddDialog)

public:
    AddDialog(QWidget* parent, Session& session, Offer const& offer, std::function<void(Addition const&)> added)
        : ChoiceDialog(parent, session, tr("Add torrent"), name_in(offer.facts)), source_(offer.source),
          is_blind_(!offer.facts.contains(u"piece_size")), added_(std::move(added)) {
        if (!is_blind_) {
            add_files(read_files(offer.facts));
        }
        auto* const form = form_layout();
        folder_->setText(session.settings()[u"download-dir"].toString());
        auto* const place = folder_row(session, folder_);
        add_field(form, tr("Save &in"), folder_, place);
        add_field(form, tr("&Labels"), labels_, row({{labels_, 1}, space_}, 16));
        body()->addLayout(form);
        add_money(offer.facts);
        start_->setChecked(session.settings()[u"start-added-torrents"].toBool(true));
        body()->addLayout(row({start_, later_, stretch}, 18));
        arrange(body(), tr("Download"), [this] { add(); });
        later_->setVisible(is_blind_);

        connect(folder_, &QLineEdit::editingFinished, this, [this] { ask_free_space(); });
        ask_free_space();
        follow_files();
        action_button()->setFocus();
    }

private:
    static QString name_in(QJsonObject const& facts) {
        auto const name = facts[u"name"].toString();
        return one_line(name.isEmpty() ? facts[u"hash"].toString() : name);
    }

    void add_money(QJsonObject const& facts) {
        auto const& wallet = session().wallet();
        auto const price = facts[u"price"].toInteger();
        if (is_blind_) {
            add_remark(tr("If it turns out to cost credits, Quid shows you the cost before it spends any."),
                       Tone::accent);
        } else if (!facts[u"paid"].toBool()) {
            if (wallet.member) {
                add_remark(tr("This torrent is free. It spends none of your credits."), Tone::earned);
            }
        } else if (wallet.member && facts[u"community"] == wallet.community) {
            add_cost(price, facts[u"piece_size"].toInteger(), 0);
        } else {
            add_remark(tr("This torrent is sold at %1 in a community that you have not joined. Without an invite, you "
                          "get only the pieces that someone gives away.")
                           .arg(price_text(price)),
                       Tone::warning);
        }
    }

    void ask_free_space() {
        session().connection().order("free-space", {{"path", folder_->text().trimmed()}}, this,
                                     [this](Reply const& reply) {
                                         free_bytes_ = reply ? reply->value(u"size-bytes").toInteger() : -1;
                                         wanted_changed();
                                     });
    }

    void wanted_changed() override {
        bool const fits = free_bytes_ >= wanted_bytes();
        space_->setText(
            free_bytes_ < 0
                ? QString()
                : (fits ? tr("%1 free on the disk") : tr("Only %1 free on the disk")).arg(size_text(free_bytes_)));
        set_tone(space_, fits ? Tone::muted : Tone::danger);
    }

    void add() {
        QJsonArray names;
        for (auto const& name : labels_->text().split(',')) {
            if (!name.trimmed().isEmpty()) {
                names.append(name.trimmed());
            }
        }
        // Whatever the torrent turns out to be, it spends only a budget that this dialog has shown.
        QJsonObject request{{"budget", 0},
                            {"download-dir", folder_->text().trimmed()},
                            {"paused", !start_->isChecked()},
                            {"labels", names}};
        merge_into(request, source_);
        merge_into(request, choices());
        set_busy(true);
        session().connection().order("torrent-add", request, this, [this](Reply const& reply) {
            set_busy(false);
            if (!reply) {
                complain(sentence(reply.error()));
                return;
            }
            auto const torrent =
                reply->value(reply->contains(u"torrent-added") ? "torrent-added" : "torrent-duplicate");
            added_({torrent[u"id"].toInt(), is_blind_, later_->isChecked()});
            session().refresh_soon();
            accept();
        });
    }

    QJsonObject source_;
    bool is_blind_;
    std::function<void(Addition const&)> added_;
    qint64 free_bytes_ = -1;
    QLineEdit* folder_ = new QLineEdit;
    QLineEdit* labels_ = line_edit({}, tr("Optional, with commas between them"));
    QLabel* space_ = label({}, Tone::muted);
    QCheckBox* start_ = new QCheckBox(tr("&Start at once"));
    QCheckBox* later_ = new QCheckBox(tr("Let me &choose the files when they are known"));
};

QDialog* show_approval(QWidget* parent, Session& session, Torrent const& torrent, QJsonObject const& details) {
    auto* const dialog = new ChoiceDialog(parent, session, Words::tr("Ready to download"), torrent.name);
    dialog->add_files(read_files(details));
    if (torrent.paid && session.wallet().member) {
        dialog->add_cost(torrent.price, details[u"pieceSize"].toInteger(), torrent.spent);
    }
    dialog->arrange(dialog->body(), Words::tr("Download"), [dialog, &session, hash = torrent.hash] {
        auto request = dialog->choices();
        request["ids"] = hash;
        dialog->submit(session, "torrent-set", request);
    });
    QObject::connect(dialog, &QDialog::accepted, &session,
                     [&session, hash = torrent.hash] { session.change("torrent-start", {{"ids", hash}}); });
    dialog->cancel_button()->setText(Words::tr("Not now"));
    // It can open by itself while the user types, so a stray Enter must not spend.
    dialog->cancel_button()->setDefault(true);
    dialog->follow_files();
    dialog->open();
    return dialog;
}

} // namespace

QDialog* open_addition(QWidget* parent, Session& session, Offer const& offer,
                       std::function<void(Addition const&)> const& added) {
    auto* const dialog = new AddDialog(parent, session, offer, added);
    dialog->open();
    return dialog;
}

void open_approval(QWidget* parent, Session& session, Torrent const& torrent, std::function<void()> const& closed) {
    QJsonObject const request{{"ids", torrent.hash}, {"fields", QJsonArray{"files", "fileStats", "pieceSize"}}};
    session.connection().ask("torrent-get", request, parent, [=, &session](Reply const& reply) {
        if (reply) {
            auto* const dialog = show_approval(parent, session, torrent, reply->value(u"torrents")[0].toObject());
            QObject::connect(dialog, &QDialog::finished, parent, closed);
        } else {
            Q_EMIT session.refused(sentence(reply.error()));
            closed();
        }
    });
}

} // namespace quid::gui
