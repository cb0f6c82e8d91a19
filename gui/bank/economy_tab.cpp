#include "quid/daemon/rpc/schema/books.hpp"
#include "quid/gui/bank/bank_tabs.hpp"
#include "quid/gui/widgets/bar_plot.hpp"
#include "quid/gui/widgets/parts.hpp"

#include <QComboBox>
#include <QDateTime>

namespace quid::gui {
namespace {

class EconomyTab : public BankTab {
    Q_DECLARE_TR_FUNCTIONS(EconomyTab)

public:
    explicit EconomyTab(Office& office) : BankTab(office) {
        span_->setAccessibleName(tr("Time shown"));
        span_->addItem(tr("Last 30 days"), QStringList{"--by=day", "--last=30"});
        span_->addItem(tr("Last 26 weeks"), QStringList{"--by=week", "--last=26"});
        connect(span_, &QComboBox::activated, this, &BankTab::reload);
        auto* const legend = row({legend_dot(Tone::earned), label(tr("Turnover")), legend_dot(Tone::accent),
                                  label(tr("Credit granted")), stretch, span_},
                                 6);
        legend->insertSpacing(2, 12);
        auto* const meaning = row(
            {legend_dot(Tone::bartered), label(tr("The share of it that the top tenth of members earned")), stretch},
            6);
        setLayout(column({warning_,
                          card(row({{members_, 1}, {granted_, 1}, {turnover_, 1}, {price_, 1}}, 18), 16),
                          {card(column({legend, {flows_, 1}})), 3},
                          {card(column({meaning, {concentration_, 1}})), 2}},
                         12));
        layout()->setContentsMargins(0, 12, 0, 0);
    }

private:
    static QString share_text(qint64 percent) { return tr("%1%").arg(percent); }

    void load() override {
        read<api::Economy>(QStringList("economy") << span_->currentData().toStringList(),
                           [this](api::Economy const& economy) { show_economy(economy); });
    }

    void show_economy(api::Economy const& economy) {
        std::vector<BarPlot::Period> flows;
        std::vector<BarPlot::Period> shares;
        flows.reserve(economy.periods.size());
        shares.reserve(economy.periods.size());
        qint64 turnover = 0;
        for (auto const& period : economy.periods) {
            // The bank's days are those of UTC.
            auto const name = QLocale().toString(QDateTime::fromSecsSinceEpoch(period.start).toUTC(), tr("d MMM"));
            flows.push_back({name,
                             {period.turnover, period.granted},
                             tr("%1: turnover %2, sellers %3, granted %4")
                                 .arg(name, number_text(period.turnover), number_text(period.sellers),
                                      number_text(period.granted))});
            shares.push_back(
                {name,
                 {period.top_tenth.value_or(0)},
                 tr("%1: %2").arg(name, period.top_tenth ? share_text(*period.top_tenth) : tr("no trade"))});
            turnover += period.turnover;
        }
        flows_->show_periods(std::move(flows));
        concentration_->show_periods(std::move(shares));
        warning_->say(sentence(QString::fromStdString(economy.warning.value_or(""))), Tone::warning);
        members_->say(number_text(economy.members), tr("%1 seen in the last week").arg(number_text(economy.seen)));
        granted_->say(credits_text(economy.granted), tr("all that was ever granted"));
        turnover_->say(credits_text(turnover), tr("earned in the time shown"));
        price_->say(credits_text(economy.standard_price), tr("per GiB"));
    }

    Notice* warning_ = new Notice;
    Figure* members_ = new Figure(tr("Members"));
    Figure* granted_ = new Figure(tr("Money supply"));
    Figure* turnover_ = new Figure(tr("Turnover"), Tone::earned);
    Figure* price_ = new Figure(tr("Standard price"));
    QComboBox* span_ = new QComboBox;
    BarPlot* flows_ = new BarPlot(tr("Turnover and grants"), {Tone::earned, Tone::accent},
                                  tr("Nothing was earned or granted in this time."), number_text);
    BarPlot* concentration_ =
        new BarPlot(tr("Concentration"), {Tone::bartered}, tr("There was no trade in this time."), share_text);
};

} // namespace

BankTab* economy_tab(Office& office) {
    return new EconomyTab(office);
}

} // namespace quid::gui
