#include "quid/gui/dialogs/batch_dialog.hpp"

#include "quid/gui/dialogs/destination.hpp"
#include "quid/gui/widgets/columns.hpp"
#include "quid/gui/widgets/dialog.hpp"

#include <QCheckBox>
#include <QPushButton>
#include <QTreeWidget>

#include <set>

namespace quid::gui {
namespace {

class BatchDialog : public Dialog {
    Q_DECLARE_TR_FUNCTIONS(BatchDialog)

public:
    BatchDialog(QWidget* parent, DaemonMirror& daemon, QStringList const& sources,
                std::function<void(Addition const&)> added)
        : Dialog(parent, tr("Add torrents")), daemon_(daemon), sources_(sources), added_(std::move(added)),
          destination_(new Destination(daemon)) {
        set_width(92);
        lay_out_list();
        start_->setChecked(daemon.settings().start_added_torrents);
        money_ = card(row({{expected_, 1}, {most_, 1}, {balance_, 1}}, 18));
        arrange(column({summary_, {list_, 1}, destination_, money_, warning_, start_}, 12), tr("Download"), [this] {
            set_busy(true);
            list_->setEnabled(false);
            refusals_ = 0;
            add_from(0);
        });
        connect(list_, &QTreeWidget::itemChanged, this, [this] { add_up(); });
        list_->setFocus();
        inspect_next();
    }

private:
    enum Column : std::uint8_t { name_column, size_column, cost_column, note_column };

    void lay_out_list() {
        std::vector<Heading> const headings{{tr("Name")}, {tr("Size"), 10, true}, {tr("Cost"), 15, true}, {tr("Note")}};
        list_->setAccessibleName(tr("Torrents to add"));
        list_->setProperty("framed", true);
        list_->setRootIsDecorated(false);
        list_->setMinimumHeight((fontMetrics().height() + 12) * 7);
        for (int index = 0; auto const& heading : headings) {
            list_->headerItem()->setText(index, heading.title);
            list_->headerItem()->setData(index++, Qt::TextAlignmentRole, alignment_of(heading));
        }
        new Columns(*list_, headings);
    }

    [[nodiscard]] bool is_inspecting() const { return std::ssize(candidates_) < sources_.size(); }

    void inspect_next() {
        add_up();
        if (!is_inspecting()) {
            return;
        }
        daemon_.connection().run(this,
                                 [this, source = sources_[std::ssize(candidates_)],
                                  max_price = daemon_.settings().max_price.value_or(0)](rpc::Client const& client) {
                                     return [this, source, outcome = inspect_source(client, source, max_price)] {
                                         list_candidate(source, outcome);
                                         inspect_next();
                                     };
                                 });
    }

    void list_candidate(QString const& source, Result<Candidate> const& outcome) {
        QSignalBlocker const not_the_user(list_);
        auto const& candidate = candidates_.emplace_back(outcome.value_or(Candidate()));
        auto* const item = new QTreeWidgetItem(list_, {outcome ? candidate.name() : source_name(source)});
        item->setToolTip(name_column, plain_tip(item->text(name_column)));
        if (!outcome) {
            strike(*item, sentence(outcome.error()), Tone::danger);
            return;
        }
        if (candidate.inspection.duplicate.value_or(false) || !hashes_.insert(candidate.inspection.hash).second) {
            strike(*item, tr("Already in the list"), Tone::muted);
            return;
        }
        item->setCheckState(name_column, Qt::Checked);
        item->setText(size_column, size_of(candidate) > 0 ? size_text(size_of(candidate)) : QString());
        for (auto const numeric : {size_column, cost_column}) {
            item->setData(numeric, Qt::TextAlignmentRole, alignment_of({.numeric = true}));
        }
        if (auto const* const quote = quote_of(candidate)) {
            item->setText(cost_column, quote->answer.price == 0 ? tr("Free") : credits_text(quote->answer.cost));
            if (quote->answer.price > quote->question.max_price) {
                note(*item, tr("Above your price limit"), Tone::warning);
            }
        } else if (!candidate.inspection.facts) {
            item->setText(cost_column, tr("Not known yet"));
            note(*item, tr("Asks before it spends"), Tone::muted);
        } else if (candidate.inspection.facts->sale) {
            note(*item, tr("Members only"), Tone::warning);
        } else {
            item->setText(cost_column, tr("Free"));
        }
    }

    static void note(QTreeWidgetItem& item, QString const& text, Tone tone) {
        item.setText(note_column, text);
        item.setToolTip(note_column, plain_tip(text));
        item.setForeground(note_column, colour(tone));
    }

    /// It is no longer to be added.
    static void strike(QTreeWidgetItem& item, QString const& reason, Tone tone) {
        item.setData(name_column, Qt::CheckStateRole, {});
        item.setIcon(name_column, icon(tone == Tone::danger ? Glyph::alert : Glyph::done, tone));
        note(item, reason, tone);
    }

    static qint64 size_of(Candidate const& candidate) {
        return candidate.entry ? candidate.entry->size : candidate.inspection.size;
    }

    [[nodiscard]] Quote const* quote_of(Candidate const& candidate) const {
        return candidate.quote && candidate.is_sold_to(daemon_.wallet()) ? &*candidate.quote : nullptr;
    }

    [[nodiscard]] bool is_ticked(int row) const {
        return list_->topLevelItem(row)->checkState(name_column) == Qt::Checked;
    }

    void add_up() {
        qint64 count = 0;
        qint64 bytes = 0;
        qint64 cost = 0;
        qint64 most = 0;
        for (int row = 0; row < list_->topLevelItemCount(); ++row) {
            if (is_ticked(row)) {
                auto const* const quote = quote_of(candidates_[row]);
                ++count;
                bytes += size_of(candidates_[row]);
                cost += quote != nullptr ? quote->answer.cost : 0;
                most += quote != nullptr ? budget_for(*quote) : 0;
            }
        }
        summary_->setText(is_inspecting() ? tr("Reading %1…").arg(torrents_text(sources_.size()))
                          : bytes > 0     ? tr("%1, %2").arg(torrents_text(count), size_text(bytes))
                                          : torrents_text(count));
        destination_->expect_size(bytes);
        expected_->say(credits_text(cost), {});
        most_->say(credits_text(most), {});
        balance_->say(credits_text(daemon_.wallet().total), {});
        money_->setVisible(most > 0);
        warning_->say(shortage_text(daemon_.wallet(), cost), Tone::warning);
        action_button()->setEnabled(!is_inspecting() && count > 0 && list_->isEnabled());
        fit_height();
    }

    /// What is free for members spends nothing, also where a seller asks for more.
    static qint64 budget_for(Quote const& quote) { return quote.answer.price == 0 ? 0 : quote.answer.budget; }

    [[nodiscard]] api::AddTorrent request_for(Candidate const& candidate) const {
        api::AddTorrent request{.source = candidate.source, .paused = !start_->isChecked()};
        destination_->add_to(request);
        auto const* const quote = quote_of(candidate);
        if (quote == nullptr || budget_for(*quote) == 0) {
            request.choices.budget = 0;
        } else if (candidate.entry) {
            request.choices.budget = budget_for(*quote);
            request.choices.max_price = quote->question.max_price;
        }
        return request;
    }

    void add_from(int row) {
        while (row < list_->topLevelItemCount() && !is_ticked(row)) {
            ++row;
        }
        if (row == list_->topLevelItemCount()) {
            conclude();
            return;
        }
        auto const request = request_for(candidates_[row]);
        daemon_.connection().order(
            request, this,
            [this, row, has_budget = request.choices.budget != 0](Result<api::AddedTorrent> const& reply) {
                auto const& candidate = candidates_[row];
                QSignalBlocker const not_the_user(list_);
                if (reply) {
                    strike(*list_->topLevelItem(row), tr("Added"), Tone::earned);
                    added_({static_cast<int>(reply->torrent().id), !candidate.inspection.facts, false,
                            candidate.entry ? std::optional<qint64>(candidate.entry->size) : std::nullopt,
                            candidate.entry && has_budget});
                } else {
                    ++refusals_;
                    last_refusal_ = sentence(reply.error());
                    note(*list_->topLevelItem(row), last_refusal_, Tone::danger);
                }
                add_from(row + 1);
            });
    }

    void conclude() {
        daemon_.refresh_soon();
        if (refusals_ == 0) {
            accept();
            return;
        }
        set_busy(false);
        list_->setEnabled(true);
        add_up();
        complain(tr("%1 could not be added. %2").arg(torrents_text(refusals_), last_refusal_));
    }

    DaemonMirror& daemon_;
    QStringList sources_;
    std::function<void(Addition const&)> added_;
    /// One for each row.
    std::vector<Candidate> candidates_;
    std::set<std::string> hashes_;
    qint64 refusals_ = 0;
    QString last_refusal_;
    QLabel* summary_ = heading({}, 1.2);
    QTreeWidget* list_ = new QTreeWidget;
    Destination* destination_;
    QWidget* money_ = nullptr;
    Figure* expected_ = new Figure(tr("If you buy it all"));
    Figure* most_ = new Figure(tr("The most it can cost"), Tone::spent);
    Figure* balance_ = new Figure(tr("Your balance"));
    Notice* warning_ = new Notice;
    QCheckBox* start_ = new QCheckBox(tr("&Start at once"));
};

} // namespace

QDialog* open_batch(QWidget* parent, DaemonMirror& daemon, QStringList const& sources,
                    std::function<void(Addition const&)> const& added) {
    auto* const dialog = new BatchDialog(parent, daemon, sources, added);
    dialog->open();
    return dialog;
}

} // namespace quid::gui
