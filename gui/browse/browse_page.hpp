#pragma once

#include "quid/gui/link/community_watch.hpp"
#include "quid/gui/link/preferences.hpp"
#include "quid/gui/widgets/parts.hpp"

#include <QStackedWidget>

class QCheckBox;
class QComboBox;

namespace quid::gui {

class CatalogueList;
class EntryPane;
class TagChips;

/// The community's catalogue. Searches go to the daemon's own copy. The community's server is asked for news when the
/// page appears and by the clock, so it cannot tell what is typed, or when.
class BrowsePage : public QStackedWidget {
    Q_OBJECT

public:
    BrowsePage(DaemonMirror& daemon, CommunityWatch& community, Preferences& preferences);

Q_SIGNALS:
    void download_wanted(QString const& link);
    void torrent_wanted(int id);

private:
    void showEvent(QShowEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

    [[nodiscard]] QWidget* lay_out_catalogue();
    void take_words(QString const& typed);
    void search();
    void filter_by(std::string const& tag, bool on);
    void tick();
    void fetch_news();
    void show_state();
    void show_results();
    void show_absence();

    DaemonMirror& daemon_;
    CommunityWatch& community_;
    std::vector<std::string> tags_;
    /// On the mirror's clock.
    float news_due_at_ = 0;
    float reload_due_at_ = 0;
    bool is_fetching_news_ = false;

    QLineEdit* words_;
    TagChips* filters_;
    QLabel* count_;
    QCheckBox* only_ours_;
    QComboBox* order_;
    Notice* trouble_;
    CatalogueList* list_;
    EntryPane* pane_;
    QPushButton* join_;
    QPushButton* share_;
    QPushButton* retry_;
    QPushButton* clear_;
    EmptyState* no_member_;
    EmptyState* no_entries_;
    QStackedWidget* results_;
    QWidget* divider_ = nullptr;
    QBoxLayout* list_and_pane_ = nullptr;
};

} // namespace quid::gui
