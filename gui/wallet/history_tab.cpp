#include "quid/gui/wallet/history_tab.hpp"

#include "quid/gui/widgets/dialog.hpp"
#include "quid/gui/widgets/folding_row.hpp"

#include <QCheckBox>
#include <QDateTime>
#include <QLineEdit>
#include <QPushButton>

namespace quid::gui {
namespace {

constexpr int history_page = 2000;
constexpr int balance_column = 4;

struct KindWords {
    api::HistoryKind kind;
    char const* title;
    Glyph glyph;
    /// With %1 for the torrent's name.
    char const* story;
};

constexpr KindWords kind_words[] = {
    {api::HistoryKind::purchase, QT_TRANSLATE_NOOP("Words", "Purchase"), Glyph::down, "%1"},
    {api::HistoryKind::sale, QT_TRANSLATE_NOOP("Words", "Sale"), Glyph::up, "%1"},
    {api::HistoryKind::grant, QT_TRANSLATE_NOOP("Words", "Grant"), Glyph::add,
     QT_TRANSLATE_NOOP("Words", "Credit from your community")},
    {api::HistoryKind::hold, QT_TRANSLATE_NOOP("Words", "Hold"), Glyph::clock,
     QT_TRANSLATE_NOOP("Words", "Set aside for %1")},
    {api::HistoryKind::hold_ended, QT_TRANSLATE_NOOP("Words", "Hold ended"), Glyph::done,
     QT_TRANSLATE_NOOP("Words", "Free again after %1")},
    {api::HistoryKind::dispute_paid, QT_TRANSLATE_NOOP("Words", "Dispute paid"), Glyph::scales,
     QT_TRANSLATE_NOOP("Words", "Your payment for %1 went through the arbiter")},
    {api::HistoryKind::dispute_earned, QT_TRANSLATE_NOOP("Words", "Dispute earned"), Glyph::scales,
     QT_TRANSLATE_NOOP("Words", "A buyer's payment for %1 came through the arbiter")},
    {api::HistoryKind::unpaid, QT_TRANSLATE_NOOP("Words", "Unpaid"), Glyph::alert,
     QT_TRANSLATE_NOOP("Words", "A buyer paid with credits that were already spent")},
    {api::HistoryKind::charge, QT_TRANSLATE_NOOP("Words", "Charge"), Glyph::alert,
     QT_TRANSLATE_NOOP("Words", "The bank paid a seller from your account")},
    {api::HistoryKind::repayment, QT_TRANSLATE_NOOP("Words", "Repayment"), Glyph::up,
     QT_TRANSLATE_NOOP("Words", "A buyer paid a debt to you")},
    {api::HistoryKind::restored, QT_TRANSLATE_NOOP("Words", "Restored"), Glyph::key,
     QT_TRANSLATE_NOOP("Words", "What happened to your account on another computer")},
    {api::HistoryKind::gift_sent, QT_TRANSLATE_NOOP("Words", "Gift sent"), Glyph::gift,
     QT_TRANSLATE_NOOP("Words", "A link that you made")},
    {api::HistoryKind::gift_received, QT_TRANSLATE_NOOP("Words", "Gift received"), Glyph::gift,
     QT_TRANSLATE_NOOP("Words", "A link that you used, or took back")},
    {api::HistoryKind::other_machine, QT_TRANSLATE_NOOP("Words", "Other machine"), Glyph::machine,
     QT_TRANSLATE_NOOP("Words", "What your other machines paid in or took out")},
};

struct SummedLines {
    /// The newest of the lines that it sums up.
    api::HistoryEntry line;
    QString key;
    qint64 change = 0;
    qint64 lines = 0;
};

std::vector<SummedLines> gather_entries(std::vector<api::HistoryEntry> const& lines, bool itemised) {
    std::vector<SummedLines> entries;
    QHash<QString, std::size_t> places;
    for (auto at = lines.size(); at-- > 0;) {
        auto const& line = lines[at];
        auto const change = line.change;
        if (!itemised && change == 0) {
            continue;
        }
        auto key = QString::number(line.number);
        if (!itemised && (line.kind == api::HistoryKind::purchase || line.kind == api::HistoryKind::sale)) {
            auto const day = QDateTime::fromSecsSinceEpoch(line.time).date();
            key = QString::fromStdString(std::string(name_of(line.kind)) + line.hash.value_or("")) +
                  day.toString(Qt::ISODate);
        }
        auto const place = places.value(key, entries.size());
        if (place == entries.size()) {
            places.insert(key, place);
            entries.push_back({line, key});
        }
        entries[place].change += change;
        ++entries[place].lines;
    }
    return entries;
}

Table::Row history_row(SummedLines const& entry) {
    auto const& line = entry.line;
    auto const tone = entry.change > 0 ? Tone::earned : entry.change < 0 ? Tone::spent : Tone::muted;
    auto const name = one_line(line.name.value_or(""));
    Cell kind{Words::tr("Other"), 0, tone, Glyph::info};
    auto story = name;
    for (auto const& words : kind_words) {
        if (line.kind == words.kind) {
            kind = {Words::tr(words.title), 0, tone, words.glyph};
            story = Words::tr(words.story).replace("%1", name);
        }
    }
    auto const amount = entry.change != 0 ? signed_text(entry.change) : '(' + number_text(line.amount) + ')';
    return {entry.key + '/' + QString::number(line.number),
            {{date_text(line.time), 0, Tone::muted},
             kind,
             {entry.lines > 1 ? Words::tr("%1 · %2 payments").arg(story, number_text(entry.lines)) : story},
             {amount, 0, tone},
             {number_text(line.total)}}};
}

} // namespace

HistoryTab::HistoryTab(DaemonMirror& daemon)
    : daemon_(daemon), search_(search_box(tr("Search the history"))),
      itemised_(new QCheckBox(tr("Show every payment and hold"))),
      table_(new Table(tr("History"), {{tr("When"), 20},
                                       {tr("What"), 18, false, 2},
                                       {tr("For")},
                                       {tr("Credits"), 11, true},
                                       {tr("Balance"), 11, true, 1}})),
      extent_(label({}, Tone::muted)), limit_(history_page) {
    auto* const tools = column({folding_row(
        {{search_, 1}, {row({itemised_, stretch, button(tr("Export CSV…"), [this] { export_csv(); })}, 14), 2}}, 10,
        85)});
    tools->setContentsMargins(10, 10, 10, 4);
    auto const show_older = [this] {
        limit_ += history_page;
        fetch();
    };
    footer_ = panel(row({stretch, extent_, button(tr("Show older"), show_older, Emphasis::link), stretch}));
    setLayout(column({tools, {table_, 1}, footer_}, 0));
    footer_->hide();
    table_->show_column(balance_column, false);

    typing_.setSingleShot(true);
    typing_.setInterval(200);
    connect(search_, &QLineEdit::textChanged, this, [this] { typing_.start(); });
    connect(&typing_, &QTimer::timeout, this, &HistoryTab::fetch);
    connect(itemised_, &QCheckBox::toggled, this, &HistoryTab::fetch);
}

void HistoryTab::refresh() {
    if (!question_) {
        fetch();
    }
}

void HistoryTab::fetch() {
    question_ = std::make_unique<QObject>();
    api::GetHistory const request{.search = search_->text().toStdString(), .limit = limit_};
    bool const itemised = itemised_->isChecked();
    daemon_.connection().run(question_.get(), [this, request, itemised](rpc::Client const& client) {
        auto const reply = client.call(request);
        auto const lines = reply && reply->lines ? *reply->lines : std::vector<api::HistoryEntry>();
        std::vector<Table::Row> rows;
        std::ranges::transform(gather_entries(lines, itemised), std::back_inserter(rows), history_row);
        return [this, matches = reply.map([](api::History const& history) { return history.count; }), itemised,
                rows = std::move(rows), shown = std::ssize(lines)] {
            question_.reset();
            if (!matches) {
                return;
            }
            auto const count = *matches;
            table_->show_column(balance_column, itemised);
            table_->set_placeholder(search_->text().isEmpty() ? tr("Nothing has happened yet.")
                                                              : tr("Nothing matches your search."));
            table_->show_rows(rows);
            extent_->setText(
                tr("This covers the newest %1 of %2 entries.").arg(number_text(shown), number_text(count)));
            footer_->setVisible(count > shown);
        };
    });
}

void HistoryTab::export_csv() {
    choose_new_file(this, tr("Export the history"), "quid-history.csv", [this](QString const& path) {
        api::GetHistory const request{.search = search_->text().toStdString(), .csv = true};
        daemon_.connection().run(this, [this, request, path](rpc::Client const& client) {
            auto const saved = client.call(request).and_then([&](api::History const& reply) {
                return save_file(path, QByteArray::fromStdString(reply.csv.value_or("")), Readers::owner);
            });
            return [this, saved] {
                if (!saved) {
                    Q_EMIT daemon_.refused(sentence(saved.error()));
                }
            };
        });
    });
}

} // namespace quid::gui
