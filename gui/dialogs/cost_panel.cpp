#include "quid/gui/dialogs/cost_panel.hpp"

#include "quid/gui/dialogs/cost.hpp"
#include "quid/gui/widgets/form.hpp"

#include <QDoubleSpinBox>

namespace quid::gui {

CostPanel::CostPanel(Session const& session, qint64 price, qint64 piece_size, qint64 spent)
    : session_(session), price_(price), piece_size_(piece_size), spent_(spent),
      expected_{heading({}, 1.35), label({}, Tone::muted)},
      most_{heading({}, 1.35, Tone::spent), label({}, Tone::muted)},
      balance_{heading({}, 1.35), label({}, Tone::muted)}, budget_(number_box(tr("Budget"), credits_range(), 0)),
      price_limit_(number_box(tr("Price limit"), price_range(), session.settings()[u"max-price"].toDouble())),
      warning_(new Notice) {
    auto const figure = [](QString const& caption, Figure const& parts) {
        parts.note->setFont(scaled_font(0.9));
        return Item(column({label(caption, Tone::muted), parts.amount, parts.note}, 2), 1);
    };
    auto* const figures = row({figure(tr("If you buy it all"), expected_), figure(tr("The most it can cost"), most_),
                               figure(tr("Your balance"), balance_)},
                              18);
    auto* const limits = row({label(tr("Budget")), budget_, stretch, label(tr("Price limit")), price_limit_});
    budget_->setToolTip(tr("This torrent never spends more"));
    price_limit_->setToolTip(tr("Quid does not buy from sellers who ask more"));
    auto* const rule =
        paragraph(tr("Quid takes free pieces first, swaps pieces where it can, and buys only the rest."), Tone::muted);
    setLayout(column({card(column({figures, limits, rule}, 12)), warning_}));

    connect(budget_, &QDoubleSpinBox::valueChanged, this, [this] {
        budget_is_chosen_ = true;
        recalculate();
    });
    connect(price_limit_, &QDoubleSpinBox::valueChanged, this, &CostPanel::recalculate);
    connect(&session, &Session::refreshed, this, &CostPanel::recalculate);
}

void CostPanel::set_files(std::vector<File> const& files) {
    bytes_ = bytes_to_buy(files, piece_size_);
    recalculate();
}

qint64 CostPanel::budget() const {
    return qRound64(budget_->value());
}

qint64 CostPanel::price_limit() const {
    return qRound64(price_limit_->value());
}

QJsonObject CostPanel::choices() const {
    // The daemon's budget is for the torrent's whole life.
    QJsonObject chosen{{"budget", spent_ + budget()}};
    if (price_limit() != session_.settings()[u"max-price"].toInteger()) {
        chosen["maxPrice"] = price_limit();
    }
    return chosen;
}

void CostPanel::recalculate() {
    auto const suggestion =
        std::min(suggested_budget(bytes_, piece_size_, price_limit()),
                 session_.settings()[u"default-budget"].toInteger(std::numeric_limits<qint64>::max()));
    if (!budget_is_chosen_ && suggestion != budget()) {
        QSignalBlocker const not_the_user(budget_);
        budget_->setValue(static_cast<double>(suggestion));
    }
    auto const& wallet = session_.wallet();
    expected_.amount->setText(credits_text(cost_at(bytes_, price_)));
    expected_.note->setText(tr("at %1").arg(price_text(price_)));
    most_.amount->setText(credits_text(budget()));
    most_.note->setText(tr("your budget for it"));
    balance_.amount->setText(credits_text(wallet.total));
    balance_.note->setText(wallet.total >= budget() ? tr("leaves at least %1").arg(number_text(wallet.total - budget()))
                                                    : tr("less than the budget"));
    warn();
}

void CostPanel::warn() {
    auto const cost = cost_at(bytes_, price_);
    auto const balance = session_.wallet().total;
    if (price_ > price_limit()) {
        warning_->say(tr("The price is above your limit, so the torrent will wait for a cheaper seller."),
                      Tone::warning, tr("Accept this price"),
                      [this] { price_limit_->setValue(static_cast<double>(price_)); });
    } else if (cost > balance) {
        warning_->say(tr("You are %1 short. If your credits run out, the torrent waits until you earn more by seeding.")
                          .arg(credits_text(cost - balance)),
                      Tone::warning);
    } else if (cost > budget()) {
        warning_->say(tr("The budget buys about %1 of it. When that is spent, the torrent waits for you.")
                          .arg(percent_text(static_cast<double>(budget()) / static_cast<double>(cost))),
                      Tone::warning);
    } else {
        warning_->say({}, Tone::muted);
    }
}

} // namespace quid::gui
