#include "quid/gui/dialogs/cost_panel.hpp"

#include "quid/gui/widgets/form.hpp"

#include <QDoubleSpinBox>

namespace quid::gui {

QString shortage_text(WalletSummary const& wallet, qint64 cost) {
    if (cost > 0 && !wallet.can_pay()) {
        return Words::tr("%1, so Quid may be unable to buy anything.").arg(spending_obstacle(wallet));
    }
    return cost > wallet.total
               ? Words::tr(
                     "You are %1 short. If your credits run out, the download waits until you earn more by seeding.")
                     .arg(credits_text(cost - wallet.total))
               : QString();
}

CostPanel::CostPanel(DaemonMirror& daemon, Quote quote, qint64 spent, std::function<void()> changed)
    : daemon_(daemon), quote_(std::move(quote)), first_price_limit_(quote_.question.max_price.value()), spent_(spent),
      changed_(std::move(changed)), budget_(number_box(tr("Budget"), credits_range(), 0)),
      price_limit_(number_box(tr("Price limit"), price_range(), static_cast<double>(first_price_limit_))),
      warning_(new Notice) {
    auto* const figures = row({{expected_, 1}, {most_, 1}, {balance_, 1}}, 18);
    auto* const limits = row({label(tr("Budget")), budget_, stretch, label(tr("Price limit")), price_limit_});
    budget_->setToolTip(tr("This torrent never spends more"));
    price_limit_->setToolTip(tr("Quid does not buy from sellers who ask more"));
    auto* const rule =
        paragraph(tr("Quid takes free pieces first, swaps pieces where it can, and buys only the rest."), Tone::muted);
    setLayout(column({card(column({figures, limits, rule}, 12)), warning_}));

    connect(budget_, &QDoubleSpinBox::valueChanged, this, [this] {
        budget_is_chosen_ = true;
        show_figures();
    });
    connect(price_limit_, &QDoubleSpinBox::valueChanged, this, &CostPanel::ask);
    connect(&daemon, &DaemonMirror::refreshed, this, &CostPanel::show_figures);
    show_figures();
}

void CostPanel::set_files(api::FileChoices const& files) {
    quote_.question.files = files;
    ask();
}

qint64 CostPanel::budget() const {
    return qRound64(budget_->value());
}

qint64 CostPanel::price_limit() const {
    return qRound64(price_limit_->value());
}

void CostPanel::add_to(api::Choices& choices) const {
    // A budget that is named is for the torrent's whole life, whereas the daemon's own makes room for what the user
    // later agrees to buy again. That one cannot be trusted while only the catalogue tells the size.
    bool const is_named = budget_is_chosen_ || quote_.question.size;
    choices.budget.emplace(is_named ? std::optional<std::int64_t>(spent_ + budget()) : std::nullopt);
    // The limit for a catalogue's entry is not that of the settings.
    if (price_limit() != first_price_limit_ || quote_.question.size) {
        choices.max_price = price_limit();
    }
}

/// One question at a time: each may carry a large .torrent file.
void CostPanel::ask() {
    if (std::exchange(is_asking_, true)) {
        must_ask_again_ = true;
        return;
    }
    changed_();
    quote_.question.max_price = price_limit();
    daemon_.connection().ask(quote_.question, this, [this](Result<api::Cost> const& answer) {
        is_asking_ = false;
        if (std::exchange(must_ask_again_, false)) {
            ask();
            return;
        }
        quote_.answer = answer.value_or(quote_.answer);
        problem_ = answer ? QString() : sentence(answer.error());
        show_figures();
        changed_();
    });
}

void CostPanel::show_figures() {
    auto const suggestion = quote_.answer.budget;
    if (!budget_is_chosen_ && suggestion != budget()) {
        QSignalBlocker const not_the_user(budget_);
        budget_->setValue(static_cast<double>(suggestion));
    }
    auto const& wallet = daemon_.wallet();
    auto const price = quote_.answer.price;
    expected_->say(price ? credits_text(quote_.answer.cost) : tr("Not known yet"),
                   price ? tr("at %1").arg(price_text(*price)) : QString());
    most_->say(credits_text(budget()), tr("your budget for it"));
    balance_->say(credits_text(wallet.total), wallet.total >= budget()
                                                  ? tr("leaves at least %1").arg(number_text(wallet.total - budget()))
                                                  : tr("less than the budget"));
    warn();
}

void CostPanel::warn() {
    auto const cost = quote_.answer.cost;
    auto const price = quote_.answer.price.value_or(0);
    auto const shortage = shortage_text(daemon_.wallet(), cost);
    if (!problem_.isEmpty()) {
        warning_->say(tr("These figures are from before your last change. %1").arg(problem_), Tone::danger);
    } else if (price > price_limit()) {
        warning_->say(tr("The price is above your price limit, so the torrent will wait for a cheaper seller."),
                      Tone::warning, tr("Accept this price"),
                      [this, price] { price_limit_->setValue(static_cast<double>(price)); });
    } else if (!shortage.isEmpty()) {
        warning_->say(shortage, Tone::warning);
    } else if (cost > budget()) {
        warning_->say(tr("The budget buys about %1 of it. When that is spent, the torrent waits for you.")
                          .arg(percent_text(static_cast<double>(budget()) / static_cast<double>(cost))),
                      Tone::warning);
    } else {
        warning_->say({}, Tone::muted);
    }
}

} // namespace quid::gui
