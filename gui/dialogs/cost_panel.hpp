#pragma once

#include "quid/daemon/rpc/schema/adding.hpp"
#include "quid/gui/link/daemon_mirror.hpp"
#include "quid/gui/widgets/parts.hpp"

class QDoubleSpinBox;

namespace quid::gui {

/// What the daemon says that a torrent costs, and the question that it answered.
struct Quote {
    api::GetCost question;
    api::Cost answer;
};

/// A warning, if the wallet cannot pay that much now.
[[nodiscard]] QString shortage_text(WalletSummary const& wallet, qint64 cost);

/// The price, the most that a download can cost and the balance, above the budget and the price limit.
class CostPanel : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(CostPanel)

public:
    /// `changed` runs whenever `is_current` may have changed.
    CostPanel(DaemonMirror& daemon, Quote quote, qint64 spent, std::function<void()> changed);

    /// The budget follows the choice of files until the user sets it.
    void set_files(api::FileChoices const& files);
    /// False while the figures wait for the daemon's answer to the user's last change.
    [[nodiscard]] bool is_current() const { return !is_asking_; }
    /// False while the budget shown is the one that the daemon would set by itself.
    [[nodiscard]] bool is_budget_chosen() const { return budget_is_chosen_; }
    void add_to(api::Choices& choices) const;

private:
    [[nodiscard]] qint64 budget() const;
    [[nodiscard]] qint64 price_limit() const;
    void ask();
    void show_figures();
    void warn();

    DaemonMirror& daemon_;
    Quote quote_;
    qint64 first_price_limit_;
    qint64 spent_;
    std::function<void()> changed_;
    bool is_asking_ = false;
    bool must_ask_again_ = false;
    /// Why the daemon did not answer the last question.
    QString problem_;
    bool budget_is_chosen_ = false;
    Figure* expected_ = new Figure(tr("If you buy it all"));
    Figure* most_ = new Figure(tr("The most it can cost"), Tone::spent);
    Figure* balance_ = new Figure(tr("Your balance"));
    QDoubleSpinBox* budget_;
    QDoubleSpinBox* price_limit_;
    Notice* warning_;
};

} // namespace quid::gui
