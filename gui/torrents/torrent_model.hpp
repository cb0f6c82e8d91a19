// The rows of the torrent list. It filters and sorts by itself: a proxy model would compare thousands of QVariants.
#pragma once

#include "quid/gui/link/daemon_mirror.hpp"
#include "quid/gui/torrents/filter.hpp"
#include "quid/gui/widgets/table.hpp"

namespace quid::gui {

class TorrentModel : public QAbstractTableModel {
    Q_DECLARE_TR_FUNCTIONS(TorrentModel)

public:
    /// Saved layouts know them by number, so a new one goes last.
    enum Column : std::uint8_t {
        name,
        size,
        progress,
        status,
        down,
        up,
        time_left,
        ratio,
        spent,
        earned,
        peers,
        price,
        labels,
        added,
        queue,
        lately,
        seeders,
        downloaders,
        availability,
        completed,
        last_active,
        tracker,
        priority,
        downloaded,
        uploaded,
        column_count
    };

    /// Its layouts do not say how many they know.
    static constexpr int first_release_columns = lately;

    TorrentModel(DaemonMirror const& daemon, QObject* parent);

    [[nodiscard]] std::vector<Heading> const& headings() const { return headings_; }
    [[nodiscard]] TorrentPtr const& torrent(int row) const { return rows_[row]; }

    void refresh();
    void set_filter(Filter filter);

    [[nodiscard]] int rowCount(QModelIndex const& parent) const override;
    [[nodiscard]] int columnCount(QModelIndex const& parent) const override;
    [[nodiscard]] QVariant data(QModelIndex const& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

private:
    using Rows = std::vector<TorrentPtr>;

    [[nodiscard]] Rows wanted_rows() const;
    void rearrange(Rows rows);

    DaemonMirror const& daemon_;
    std::vector<Heading> headings_;
    Rows rows_;
    Filter filter_;
    Column sort_column_ = name;
    Qt::SortOrder sort_order_ = Qt::AscendingOrder;
};

} // namespace quid::gui
