#pragma once

#include "quid/daemon/rpc/schema/rss.hpp"
#include "quid/gui/link/daemon_mirror.hpp"
#include "quid/gui/widgets/parts.hpp"
#include "quid/gui/widgets/table.hpp"

class QComboBox;

namespace quid::gui {

/// What the RSS feeds list, and what has become of each item.
class ItemsTab : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(ItemsTab)

public:
    /// `take_link` has a magnet link added, and its cost shown once that is known.
    ItemsTab(DaemonMirror& daemon, std::function<void(QString const&)> take_link);

    /// Also reads their items again.
    void show_feeds(std::vector<api::RssFeed> const& feeds);

private:
    [[nodiscard]] api::GetRssItems question() const;
    void fetch();
    void show_items();
    void show_chosen();
    [[nodiscard]] std::optional<api::RssItem> chosen() const;
    void download(api::RssItem const& item);
    void ask_about_cost(api::RssItem const& item);

    DaemonMirror& daemon_;
    std::function<void(QString const&)> take_link_;
    std::map<std::int64_t, QString> feed_names_;
    std::vector<api::RssItem> items_;
    /// The question under way. An answer that outlives it is ignored.
    std::unique_ptr<QObject> under_way_;
    QLineEdit* search_;
    QComboBox* feed_;
    Table* table_;
    QLabel* story_ = paragraph({}, Tone::muted);
    QPushButton* download_;
};

} // namespace quid::gui
