#pragma once

#include "quid/daemon/rpc/schema/gifts.hpp"
#include "quid/gui/link/standing_question.hpp"
#include "quid/gui/widgets/table.hpp"

class QPushButton;

namespace quid::gui {

/// The gifts that were made on this machine, and what has become of each.
class GiftsTab : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(GiftsTab)

public:
    explicit GiftsTab(DaemonMirror& daemon);

private:
    void showEvent(QShowEvent* event) override;
    void show_gifts(Result<api::GiftList> const& reply);
    /// Only one whose link can still be used.
    [[nodiscard]] std::optional<api::Gift> chosen() const;
    void offer_actions();

    DaemonMirror& daemon_;
    std::vector<api::Gift> gifts_;
    Table* table_;
    QPushButton* copy_;
    QPushButton* take_back_;
    StandingQuestion<api::GetGifts> question_;
};

} // namespace quid::gui
