#include "quid/gui/wallet/disputes_tab.hpp"

#include "quid/gui/widgets/parts.hpp"

#include <QDateTime>

namespace quid::gui {
namespace {

using api::Dispute;
using api::DisputeStage;

constexpr std::size_t most_disputes_shown = 30;

QString story_of(Dispute const& dispute) {
    auto const left = std::max<qint64>(dispute.ends - QDateTime::currentSecsSinceEpoch(), 1);
    auto const tell = [&](QString const& story) {
        return story.arg(credits_text(dispute.amount), duration_text(left));
    };
    switch (dispute.stage) {
    case DisputeStage::awaiting_key:
        return tell(Words::tr("A seller went offline or stopped answering during a trade. Within %2 you either get the "
                              "key to its pieces from the arbiter, or keep your %1."));
    case DisputeStage::complaining:
        return tell(Words::tr(
            "A seller sent you a wrong piece. Quid has %2 to show it to the arbiter, so that you keep your %1."));
    case DisputeStage::claiming:
        return tell(Words::tr("A buyer went offline or stopped answering before it paid %1. Quid has %2 to show the "
                              "arbiter that you delivered."));
    case DisputeStage::awaiting_award:
        return tell(Words::tr("A trade of %1 went to the arbiter. It is settled within %2, or as soon as the buyer "
                              "confirms the pieces."));
    case DisputeStage::held:
        return tell(Words::tr("An interrupted trade left %1 on hold, in case the seller asks the arbiter. If it does "
                              "not, the hold ends in %2."));
    case DisputeStage::unknown:
        break;
    }
    return tell(Words::tr("A trade of %1 ends in %2.")) + ' ' + one_line(dispute.explanation);
}

/// One lost connection can leave many like trades, which are told as one: with their sum, and their number.
std::vector<std::pair<Dispute, int>> merge_alike(std::vector<Dispute> const& disputes) {
    std::vector<std::pair<Dispute, int>> merged;
    std::map<std::pair<std::string, DisputeStage>, std::size_t> places;
    for (auto const& dispute : disputes) {
        auto const [place, is_new] = places.try_emplace({dispute.name, dispute.stage}, merged.size());
        if (is_new) {
            merged.emplace_back(dispute, 1);
            continue;
        }
        auto& [sum, trades] = merged[place->second];
        sum.amount += dispute.amount;
        sum.ends = std::max(sum.ends, dispute.ends);
        ++trades;
    }
    return merged;
}

} // namespace

class DisputesTab::Entry : public QWidget {
public:
    Entry() {
        name_->setFont(scaled_font(1, QFont::DemiBold));
        setLayout(row({column({picture_, stretch}), {column({row({{name_, 1}, advice_}), story_}, 3), 1}}, 12));
    }

    void describe(Dispute const& dispute, int trades) {
        picture_->set_icon(dispute.stage == DisputeStage::held ? icon(Glyph::clock, Tone::spent)
                                                               : icon(Glyph::scales, Tone::accent));
        name_->setText(trades > 1 ? Words::tr("%1 · %2 trades").arg(one_line(dispute.name), number_text(trades))
                                  : one_line(dispute.name));
        story_->setText(story_of(dispute));
        advice_->setText(needs_daemon(dispute) ? Words::tr("Keep Quid running") : Words::tr("Nothing to do"));
        set_tone(advice_, needs_daemon(dispute) ? Tone::warning : Tone::muted);
    }

private:
    Picture* picture_ = new Picture({}, 22);
    QLabel* name_ = new ElidedLabel;
    QLabel* advice_ = label();
    QLabel* story_ = paragraph({}, Tone::muted);
};

DisputesTab::DisputesTab() : more_(label({}, Tone::muted)) {
    addWidget(
        new EmptyState(Glyph::scales, Words::tr("No disputes"),
                       Words::tr("If a trade goes wrong, Quid takes it to your community's arbiter by itself, and "
                                 "explains here what happens next.")));
    auto* const entries = column({}, 16);
    while (entries_.size() < most_disputes_shown) {
        entries->addWidget(entries_.emplace_back(new Entry));
    }
    auto* const sheet = panel(column({entries, more_, stretch}, 16), 16);
    sheet->setObjectName("sheet");
    addWidget(scrolling(sheet));
}

void DisputesTab::show_disputes(std::vector<Dispute> const& disputes) {
    auto const merged = merge_alike(disputes);
    setCurrentIndex(merged.empty() ? 0 : 1);
    for (std::size_t index = 0; index < entries_.size(); ++index) {
        entries_[index]->setVisible(index < merged.size());
        if (index < merged.size()) {
            entries_[index]->describe(merged[index].first, merged[index].second);
        }
    }
    auto const rest = std::ssize(merged) - std::ssize(entries_);
    more_->setText(rest > 0 ? Words::tr("And %1 more, which end later.").arg(number_text(rest)) : QString());
}

} // namespace quid::gui
