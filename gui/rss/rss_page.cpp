#include "quid/gui/rss/rss_page.hpp"

#include "quid/gui/link/standing_question.hpp"
#include "quid/gui/rss/items_tab.hpp"
#include "quid/gui/rss/rss_dialogs.hpp"
#include "quid/gui/widgets/dialog.hpp"

#include <QPushButton>
#include <QStackedWidget>
#include <QTabWidget>

namespace quid::gui {
namespace {

Table::Row feed_row(api::RssFeed const& feed) {
    auto const status = feed.is_busy            ? Cell{Words::tr("Reading…"), 0, Tone::muted, Glyph::clock}
                        : !feed.is_enabled      ? Cell{Words::tr("Off"), 0, Tone::muted, Glyph::pause}
                        : !feed.problem.empty() ? Cell{sentence(one_line(feed.problem)), 0, Tone::warning, Glyph::alert}
                                                : Cell{Words::tr("Working"), 0, Tone::earned, Glyph::done};
    return {QString::number(feed.id),
            {{one_line(feed.name)},
             status,
             feed.last_read ? number_cell(*feed.last_read, date_text, Tone::muted) : Cell(),
             number_cell(feed.items)}};
}

Table::Row rule_row(api::RssRule const& rule) {
    auto const cap = rule.cap == 0 ? Words::tr("Only what is free")
                                   : Words::tr("%1 of %2 in %3")
                                         .arg(number_text(rule.used), credits_text(rule.cap),
                                              period_text(rule.period_days * 86'400));
    return {QString::number(rule.id),
            {{one_line(rule.name)},
             {one_line(rule.contains), 0, Tone::muted},
             {cap},
             rule.is_enabled ? Cell{Words::tr("On"), 0, Tone::earned} : Cell{Words::tr("Off"), 0, Tone::muted}}};
}

class RssPage : public QStackedWidget {
    Q_DECLARE_TR_FUNCTIONS(RssPage)

public:
    RssPage(DaemonMirror& daemon, std::function<void(QString const&)> const& take_link)
        : daemon_(daemon), items_(new ItemsTab(daemon, take_link)),
          question_(daemon, *this, [this](auto const& reply) { show_status(reply); }, Asker::anybody) {
        auto const add_feed = [this] { follow(open_feed_editor(window(), daemon_, {})); };
        auto* const introduction =
            panel(column({new EmptyState(Glyph::feed, tr("Let new torrents come by themselves"),
                                         tr("Add a site's RSS feed, and rules that choose from it. A rule spends no "
                                            "credits until you give it a spending cap."),
                                         row({button(tr("Add an RSS feed…"), add_feed, Emphasis::primary)}))}));
        introduction->setObjectName("sheet");
        addWidget(introduction);

        auto* const tabs = new QTabWidget;
        tabs->setAccessibleName(tr("Items, RSS feeds and rules"));
        tabs->addTab(items_, tr("Items"));
        tabs->addTab(
            list_tab(feeds_, button(tr("Add an RSS feed…"), add_feed), &RssPage::edit_feed, &RssPage::remove_feed),
            tr("RSS feeds"));
        tabs->addTab(list_tab(rules_, button(tr("New rule…"), [this] { edit_rule(0); }), &RssPage::edit_rule,
                              &RssPage::remove_rule),
                     tr("Rules"));
        rules_->set_placeholder(tr("There is no rule yet, so nothing is added by itself."));
        auto* const refresh = button(tr("Read now"), [this] { daemon_.change(api::RefreshRss()); });
        refresh->setIcon(icon(Glyph::recheck));
        addWidget(panel(
            column({row({heading(tr("RSS"), 1.4), stretch, refresh}), trouble_, {card(column({tabs}), 4), 1}}, 12),
            16));
        connect(&daemon, &DaemonMirror::link_changed, this, [this] { setEnabled(daemon_.is_connected()); });
    }

private:
    using Deed = void (RssPage::*)(std::int64_t id);

    void showEvent(QShowEvent* /*event*/) override { question_.ask(); }

    QWidget* list_tab(Table* table, QPushButton* add, Deed edit, Deed remove) {
        auto const for_selected = [this, table](QString const& text, Deed deed) {
            auto* const made =
                button(text, [this, table, deed] { (this->*deed)(table->selected_keys().value(0).toLongLong()); });
            made->setEnabled(false);
            connect(table, &Table::itemSelectionChanged, made,
                    [table, made] { made->setEnabled(!table->selected_keys().isEmpty()); });
            return made;
        };
        auto* const editing = for_selected(tr("Edit…"), edit);
        connect(table, &Table::activated, editing, &QPushButton::click);
        table->setSelectionMode(QAbstractItemView::SingleSelection);
        add->setIcon(icon(Glyph::add));
        return panel(column({tools_above(row({add, stretch, editing, for_selected(tr("Remove…"), remove)}), table)}));
    }

    void follow(QDialog const* dialog) {
        connect(dialog, &QDialog::accepted, this, [this] { question_.ask(); });
    }

    void edit_feed(std::int64_t id) {
        if (auto const found = std::ranges::find(status_.feeds, id, &api::RssFeed::id); found != status_.feeds.end()) {
            follow(open_feed_editor(window(), daemon_, *found));
        }
    }

    void edit_rule(std::int64_t id) {
        auto const found = std::ranges::find(status_.rules, id, &api::RssRule::id);
        follow(
            open_rule_editor(window(), daemon_, found == status_.rules.end() ? api::RssRule() : *found, status_.feeds));
    }

    void remove_feed(std::int64_t id) {
        follow(confirm(window(), tr("Remove the RSS feed"),
                       tr("Its torrents stay. A rule that reads no other is switched off."), tr("Remove"),
                       [this, id](Dialog& dialog) { dialog.submit(daemon_, api::RemoveRssFeed{id}); }));
    }

    void remove_rule(std::int64_t id) {
        follow(confirm(window(), tr("Remove the rule"), tr("The torrents that it has added stay."), tr("Remove"),
                       [this, id](Dialog& dialog) { dialog.submit(daemon_, api::RemoveRssRule{id}); }));
    }

    void show_status(Result<api::RssStatus> const& reply) {
        status_ = reply.value_or(status_);
        auto const failing = std::ranges::find_if(
            status_.feeds, [](auto const& feed) { return feed.is_enabled && !feed.problem.empty(); });
        trouble_->say(!reply ? sentence(reply.error())
                      : failing == status_.feeds.end()
                          ? QString()
                          : tr("“%1” could not be read. %2")
                                .arg(excerpt(failing->name, 60), sentence(one_line(failing->problem))),
                      Tone::warning);
        setCurrentIndex(reply && status_.feeds.empty() && status_.rules.empty() ? 0 : 1);
        std::vector<Table::Row> rows;
        std::ranges::transform(status_.feeds, std::back_inserter(rows), feed_row);
        feeds_->show_rows(rows);
        rows.clear();
        std::ranges::transform(status_.rules, std::back_inserter(rows), rule_row);
        rules_->show_rows(rows);
        items_->show_feeds(status_.feeds);
    }

    DaemonMirror& daemon_;
    api::RssStatus status_;
    Notice* trouble_ = new Notice;
    ItemsTab* items_;
    Table* feeds_ = new Table(tr("RSS feeds"),
                              {{tr("Name")}, {tr("Status")}, {tr("Last read"), 20, false, 1}, {tr("Items"), 7, true}});
    Table* rules_ = new Table(
        tr("Rules"), {{tr("Name")}, {tr("Must contain"), 0, false, 1}, {tr("Spending cap"), 32}, {tr("Status"), 7}});
    StandingQuestion<api::GetRss> question_;
};

} // namespace

QWidget* rss_page(DaemonMirror& daemon, std::function<void(QString const&)> const& take_link) {
    return new RssPage(daemon, take_link);
}

} // namespace quid::gui
