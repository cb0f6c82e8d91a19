#include "quid/gui/dialogs/add_dialog.hpp"

#include "quid/gui/dialogs/destination.hpp"
#include "quid/gui/widgets/dialog.hpp"
#include "quid/gui/widgets/file_tree.hpp"

#include <QCheckBox>
#include <QPushButton>

namespace quid::gui {
namespace {

/// What adding a torrent and approving one have in common.
class ChoiceDialog : public Dialog {
    Q_DECLARE_TR_FUNCTIONS(ChoiceDialog)

public:
    ChoiceDialog(QWidget* parent, DaemonMirror& daemon, QString const& title, QString const& name)
        : Dialog(parent, title), daemon_(daemon) {
        set_width(92);
        auto* const name_line = new ElidedLabel(name);
        name_line->setFont(scaled_font(1.2, QFont::DemiBold));
        body_ = column({column({name_line, summary_}, 2)}, 12);
    }

    [[nodiscard]] QBoxLayout* body() const { return body_; }

    void add_files(std::vector<File> files) {
        files_ = new FileTree(false, [this](api::FileChoices const&) {
            if (cost_ != nullptr) {
                cost_->set_files(files_->choices());
            }
            follow_files();
        });
        files_->setProperty("framed", true);
        auto const rows = static_cast<int>(std::clamp<std::size_t>(files.size() == 1 ? 1 : files.size() + 1, 1, 6));
        files_->setMinimumHeight((fontMetrics().height() + 13) * (rows + 1) + 10);
        files_->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
        files_->show_files(std::move(files));
        body_->addWidget(files_, 1);
    }

    void add_price(Quote const& quote, qint64 spent) {
        if (quote.answer.price == 0) {
            add_remark(tr("It is free for members, and spends none of your credits."), Tone::earned);
            return;
        }
        cost_ = new CostPanel(daemon_, quote, spent, [this] { follow_files(); });
        body_->addWidget(cost_);
    }

    void add_remark(QString const& text, Tone tone) {
        auto* const remark = new Notice;
        remark->setParent(this);
        remark->say(text, tone);
        body_->addWidget(remark);
    }

    /// For a torrent whose files are not known yet.
    void expect_size(qint64 bytes) { wanted_bytes_ = bytes; }

    /// Call it once the dialog is arranged.
    void follow_files() {
        // Nobody agrees to a budget that is about to change.
        bool const is_current = cost_ == nullptr || cost_->is_current();
        if (files_ == nullptr) {
            summary_->setText(wanted_bytes_ > 0 ? tr("%1, as the catalogue says").arg(size_text(wanted_bytes_))
                                                : tr("Magnet link: its files and its size are not known yet"));
            action_button()->setEnabled(is_current);
            wanted_changed();
            fit_height();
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
        action_button()->setEnabled(count > 0 && is_current);
        wanted_changed();
        fit_height();
    }

    [[nodiscard]] api::Choices choices() const {
        api::Choices chosen{files_ != nullptr ? files_->choices() : api::FileChoices()};
        if (cost_ != nullptr) {
            cost_->add_to(chosen);
        }
        return chosen;
    }

protected:
    virtual void wanted_changed() {}
    [[nodiscard]] bool shows_default_budget() const { return cost_ != nullptr && !cost_->is_budget_chosen(); }
    [[nodiscard]] qint64 wanted_bytes() const { return wanted_bytes_; }
    [[nodiscard]] DaemonMirror& daemon() const { return daemon_; }

private:
    DaemonMirror& daemon_;
    QBoxLayout* body_;
    QLabel* summary_ = label({}, Tone::muted);
    FileTree* files_ = nullptr;
    CostPanel* cost_ = nullptr;
    qint64 wanted_bytes_ = 0;
};

class AddDialog : public ChoiceDialog {
    Q_DECLARE_TR_FUNCTIONS(AddDialog)

public:
    AddDialog(QWidget* parent, DaemonMirror& daemon, Candidate const& candidate,
              std::function<void(Addition const&)> added)
        : ChoiceDialog(parent, daemon, tr("Add torrent"), candidate.name()), source_(candidate.source),
          is_blind_(!candidate.inspection.facts), added_(std::move(added)) {
        if (!is_blind_) {
            add_files(read_files(candidate.inspection));
        } else if (candidate.entry) {
            listed_size_ = candidate.entry->size;
            expect_size(*listed_size_);
        }
        body()->addWidget(destination_);
        add_money(candidate);
        start_->setChecked(daemon.settings().start_added_torrents);
        body()->addLayout(row({start_, later_, stretch}, 18));
        arrange(body(), tr("Download"), [this] { add(); });
        later_->setVisible(is_blind_);

        follow_files();
        action_button()->setFocus();
    }

private:
    void add_money(Candidate const& candidate) {
        auto const& wallet = daemon().wallet();
        auto const& facts = candidate.inspection.facts;
        if (candidate.is_sold_to(wallet)) {
            add_price(candidate.quote.value(), 0);
        } else if (is_blind_) {
            add_remark(tr("If it turns out to cost credits, Quid shows you the cost before it spends any."),
                       Tone::accent);
        } else if (!facts->sale) {
            if (wallet.member) {
                add_remark(tr("This torrent is free. It spends none of your credits."), Tone::earned);
            }
        } else {
            add_remark(tr("This torrent belongs to a community that you have not joined. Without an invite, you get "
                          "only the pieces that someone gives away."),
                       Tone::warning);
        }
    }

    void wanted_changed() override { destination_->expect_size(wanted_bytes()); }

    void add() {
        api::AddTorrent request{.source = source_, .choices = choices(), .paused = !start_->isChecked()};
        destination_->add_to(request);
        // Whatever the torrent turns out to be, it spends only a budget that this dialog has shown.
        if (!request.choices.budget) {
            request.choices.budget = 0;
        }
        set_busy(true);
        daemon().connection().order(request, this, [this](Result<api::AddedTorrent> const& reply) {
            set_busy(false);
            if (!reply) {
                complain(sentence(reply.error()));
                return;
            }
            added_({static_cast<int>(reply->torrent().id), is_blind_, later_->isChecked(), listed_size_,
                    listed_size_ && shows_default_budget()});
            daemon().refresh_soon();
            accept();
        });
    }

    api::TorrentSource source_;
    bool is_blind_;
    std::optional<qint64> listed_size_;
    std::function<void(Addition const&)> added_;
    Destination* destination_ = new Destination(daemon());
    QCheckBox* start_ = new QCheckBox(tr("&Start at once"));
    QCheckBox* later_ = new QCheckBox(tr("Let me &choose the files when they are known"));
};

struct Approval {
    std::vector<File> files;
    Quote quote;
};

Result<Approval> prepare_approval(rpc::Client const& client, Torrent const& torrent) {
    using Field = api::TorrentFields;
    QUID_TRY(fields, get_fields(client, torrent, {&Field::files, &Field::file_stats, &Field::max_price}));
    api::GetCost const question{.torrents = torrent.selection(), .max_price = fields.max_price};
    QUID_TRY(answer, client.call(question));
    return Approval{read_files(fields), {question, answer}};
}

QDialog* show_approval(QWidget* parent, DaemonMirror& daemon, Torrent const& torrent, Approval const& approval) {
    auto* const dialog = new ChoiceDialog(parent, daemon, Words::tr("Ready to download"), torrent.name);
    dialog->add_files(approval.files);
    if (approval.quote.answer.price && daemon.wallet().member) {
        dialog->add_price(approval.quote, torrent.spent);
    }
    auto const selection = torrent.selection();
    dialog->arrange(dialog->body(), Words::tr("Download"), [dialog, &daemon, selection] {
        dialog->submit(daemon, api::SetTorrents{selection, dialog->choices()});
    });
    QObject::connect(dialog, &QDialog::accepted, &daemon,
                     [&daemon, selection] { daemon.change(api::Act<api::Action::start>{selection}); });
    dialog->cancel_button()->setText(Words::tr("Not now"));
    // It can open by itself while the user types, so a stray Enter must not spend.
    dialog->prefer(dialog->cancel_button());
    dialog->follow_files();
    dialog->open();
    return dialog;
}

} // namespace

QDialog* open_addition(QWidget* parent, DaemonMirror& daemon, Candidate const& candidate,
                       std::function<void(Addition const&)> const& added) {
    auto* const dialog = new AddDialog(parent, daemon, candidate, added);
    dialog->open();
    return dialog;
}

void open_approval(QWidget* parent, DaemonMirror& daemon, Torrent const& torrent, std::function<void()> const& closed) {
    daemon.connection().run(parent, [=, &daemon](rpc::Client const& client) {
        return [=, &daemon, approval = prepare_approval(client, torrent)] {
            if (approval) {
                QObject::connect(show_approval(parent, daemon, torrent, *approval), &QDialog::finished, parent, closed);
            } else {
                Q_EMIT daemon.refused(sentence(approval.error()));
                closed();
            }
        };
    });
}

} // namespace quid::gui
