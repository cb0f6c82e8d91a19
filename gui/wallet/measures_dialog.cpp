#include "quid/gui/wallet/measures_dialog.hpp"

#include "quid/gui/widgets/dialog.hpp"
#include "quid/gui/widgets/table.hpp"

#include <QPushButton>

namespace quid::gui {
namespace {

QString measure_name(api::MeasureKind kind) {
    switch (kind) {
    case api::MeasureKind::invites:
        return Words::tr("Invites");
    case api::MeasureKind::single:
        return Words::tr("Grants to one member");
    case api::MeasureKind::many:
        return Words::tr("Grants to several or all");
    case api::MeasureKind::allowance:
        return Words::tr("The allowance");
    case api::MeasureKind::recovered:
        return Words::tr("Grants that the bank had lost");
    case api::MeasureKind::unknown:
        break;
    }
    return Words::tr("Other");
}

std::vector<Table::Row> measure_rows(api::LedgerRow const& books) {
    std::vector<Table::Row> rows;
    auto const add = [&](QString const& name, api::UnixTime last, qint64 count, qint64 credit) {
        rows.push_back({QString::number(rows.size()),
                        {{name}, {date_text(last), 0, Tone::muted}, {number_text(count)}, {number_text(credit)}}});
    };
    for (auto const& measure : books.measures) {
        add(measure_name(measure.kind), measure.last, measure.count, measure.credit);
    }
    for (auto const& gap : books.gaps) {
        add(Words::tr("Making up for lost records"), gap.noticed, 1, gap.cost);
    }
    return rows;
}

std::vector<Table::Row> price_rows(std::vector<api::LedgerPrice> const& prices) {
    std::vector<Table::Row> rows;
    rows.reserve(prices.size());
    for (auto at = prices.size(); at-- > 0;) {
        rows.push_back({QString::number(at), {{date_text(prices[at].since)}, {number_text(prices[at].price)}}});
    }
    return rows;
}

Table* framed_table(QString const& name, std::vector<Heading> headings, std::vector<Table::Row> const& rows) {
    auto* const table = new Table(name, std::move(headings));
    table->setProperty("framed", true);
    table->setSelectionMode(QAbstractItemView::NoSelection);
    table->set_placeholder(Words::tr("The bank's books list none."));
    table->show_rows(rows);
    table->setFixedHeight((table->fontMetrics().height() + 12) * (std::clamp(static_cast<int>(rows.size()), 2, 5) + 1) +
                          6);
    return table;
}

} // namespace

void open_measures(QWidget* parent, api::LedgerRow const& books) {
    auto* const measures = framed_table(Words::tr("Grants"),
                                        {{Words::tr("Kind")},
                                         {Words::tr("Newest"), 20},
                                         {Words::tr("Grants"), 9, true},
                                         {Words::tr("Credits"), 12, true}},
                                        measure_rows(books));
    auto* const prices =
        framed_table(Words::tr("Standard prices"), {{Words::tr("Since")}, {Words::tr("Price per GiB"), 18, true}},
                     price_rows(books.prices));
    auto* const dialog = new Dialog(parent, Words::tr("Grants and prices"));
    dialog->set_width(88);
    dialog->arrange(column({column({heading(Words::tr("Where the credit came from")), measures}),
                            column({heading(Words::tr("The standard price")), prices}),
                            paragraph(Words::tr("From the bank's books of %1. They never say who got a grant.")
                                          .arg(date_text(books.time)),
                                      Tone::muted),
                            stretch},
                           14),
                    Words::tr("Close"), [dialog] { dialog->accept(); });
    dialog->cancel_button()->hide();
    dialog->action_button()->setFocus();
    dialog->open();
}

} // namespace quid::gui
