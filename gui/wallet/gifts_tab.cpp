#include "quid/gui/wallet/gifts_tab.hpp"

#include "quid/gui/wallet/gift_dialogs.hpp"
#include "quid/gui/widgets/dialog.hpp"
#include "quid/gui/widgets/folding_row.hpp"

#include <QPushButton>

namespace quid::gui {
namespace {

Cell gift_state_cell(api::GiftState state) {
    switch (state) {
    case api::GiftState::sending:
        return {Words::tr("Being paid into the bank"), 0, Tone::muted, Glyph::clock};
    case api::GiftState::open:
        return {Words::tr("Not received yet"), 0, Tone::accent, Glyph::clock};
    case api::GiftState::received:
        return {Words::tr("Received"), 0, Tone::earned, Glyph::done};
    case api::GiftState::taking_back:
        return {Words::tr("Being taken back"), 0, Tone::muted, Glyph::clock};
    case api::GiftState::taken_back:
        return {Words::tr("Taken back"), 0, Tone::muted, Glyph::close};
    case api::GiftState::unknown:
        break;
    }
    return {Words::tr("Unknown"), 0, Tone::muted, Glyph::info};
}

} // namespace

GiftsTab::GiftsTab(DaemonMirror& daemon)
    : daemon_(daemon),
      table_(new Table(tr("Gifts"), {{tr("Made"), 20}, {tr("What"), 8}, {tr("Status")}, {tr("Credits"), 11, true}})),
      copy_(copy_button(tr("Copy link"),
                        [this] { return QString::fromStdString(chosen().value_or(api::Gift()).link.value_or("")); })),
      take_back_(button(tr("Take back…"),
                        [this] {
                            if (auto const gift = chosen()) {
                                connect(open_taking_back(window(), daemon_, *gift), &QDialog::finished, this,
                                        [this] { question_.ask(); });
                            }
                        })),
      question_(daemon, *this, [this](auto const& reply) { show_gifts(reply); }) {
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    auto* const check = button(tr("Ask the bank"), [this] { question_.ask({.refresh = true}); }, Emphasis::link);
    check->setToolTip(tr("Find out which of your gifts have been received"));
    auto* const hint = paragraph(tr("You can take a gift back until it is received."), Tone::muted);
    setLayout(tools_above(column({folding_row({{hint, 1}, row({check, copy_, take_back_, stretch})}, 8, 90)}), table_));
    connect(table_, &Table::itemSelectionChanged, this, &GiftsTab::offer_actions);
    offer_actions();
}

void GiftsTab::showEvent(QShowEvent* /*event*/) {
    question_.ask();
}

void GiftsTab::show_gifts(Result<api::GiftList> const& reply) {
    if (!reply) {
        table_->set_placeholder(sentence(reply.error()));
        return;
    }
    if (reply->problem) {
        Q_EMIT daemon_.refused(
            tr("The bank could not be asked. %1").arg(sentence(QString::fromStdString(*reply->problem))));
    }
    gifts_ = reply->gifts;
    std::vector<Table::Row> rows;
    std::transform(gifts_.rbegin(), gifts_.rend(), std::back_inserter(rows), [](api::Gift const& gift) {
        return Table::Row{QString::number(gift.id),
                          {{date_text(gift.made), 0, Tone::muted},
                           {gift.is_invite ? tr("Invite") : tr("Gift")},
                           gift_state_cell(gift.state),
                           {number_text(gift.amount)}}};
    });
    table_->set_placeholder(tr("You have sent no gift from this machine."));
    table_->show_rows(rows);
    offer_actions();
}

std::optional<api::Gift> GiftsTab::chosen() const {
    auto const found = std::ranges::find(gifts_, table_->selected_keys().value(0).toLongLong(), &api::Gift::id);
    bool const is_unused =
        found != gifts_.end() && (found->state == api::GiftState::open || found->state == api::GiftState::sending);
    return is_unused ? std::optional(*found) : std::nullopt;
}

void GiftsTab::offer_actions() {
    auto const gift = chosen();
    copy_->setEnabled(gift && gift->link);
    take_back_->setEnabled(gift && daemon_.wallet().can_pay());
}

} // namespace quid::gui
