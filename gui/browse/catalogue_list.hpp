#pragma once

#include "quid/gui/browse/catalogue_model.hpp"

namespace quid::gui {

/// The table of entries. Its selection stays with an entry while rows come and go.
class CatalogueList : public QTreeView {
    Q_OBJECT

public:
    explicit CatalogueList(DaemonMirror& daemon);

    [[nodiscard]] CatalogueModel& entries() const { return *model_; }
    [[nodiscard]] api::CatalogueEntry const* chosen() const { return model_->entry(currentIndex().row()); }
    /// By the column that is sorted, or else the best match first.
    [[nodiscard]] api::CatalogueOrder order() const;
    [[nodiscard]] bool is_reversed() const;
    void set_order(api::CatalogueOrder order);

Q_SIGNALS:
    /// Another entry is chosen, or the same has news.
    void chosen_changed();
    void order_changed();

private:
    void currentChanged(QModelIndex const& current, QModelIndex const& previous) override;
    void resizeEvent(QResizeEvent* event) override;
    void report_sight();
    void follow_chosen();

    CatalogueModel* model_;
    std::string chosen_hash_;
};

} // namespace quid::gui
