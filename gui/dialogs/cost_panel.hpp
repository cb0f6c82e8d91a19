#pragma once

#include "quid/gui/link/session.hpp"
#include "quid/gui/widgets/file_tree.hpp"
#include "quid/gui/widgets/parts.hpp"

class QDoubleSpinBox;

namespace quid::gui {

/// The price, the most that a download can cost and the balance, above the budget and the price limit.
class CostPanel : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(CostPanel)

public:
    CostPanel(Session const& session, qint64 price, qint64 piece_size, qint64 spent);

    /// The budget follows the choice of files until the user sets it.
    void set_files(std::vector<File> const& files);
    /// As arguments of torrent-add or torrent-set.
    [[nodiscard]] QJsonObject choices() const;

private:
    struct Figure {
        QLabel* amount;
        QLabel* note;
    };

    [[nodiscard]] qint64 budget() const;
    [[nodiscard]] qint64 price_limit() const;
    void recalculate();
    void warn();

    Session const& session_;
    qint64 price_;
    qint64 piece_size_;
    qint64 spent_;
    qint64 bytes_ = 0;
    bool budget_is_chosen_ = false;
    Figure expected_;
    Figure most_;
    Figure balance_;
    QDoubleSpinBox* budget_;
    QDoubleSpinBox* price_limit_;
    Notice* warning_;
};

} // namespace quid::gui
