#include "quid/gui/rss/items_tab.hpp"

#include "quid/gui/dialogs/cost_panel.hpp"
#include "quid/gui/widgets/dialog.hpp"

#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>

namespace quid::gui {
namespace {

Cell item_status_cell(api::RssItemState state) {
    switch (state) {
    case api::RssItemState::waiting:
        return {Words::tr("Waiting"), 0, Tone::warning, Glyph::clock};
    case api::RssItemState::added:
        return {Words::tr("Added"), 0, Tone::earned, Glyph::done};
    case api::RssItemState::skipped:
        return {Words::tr("Skipped"), 0, Tone::muted, Glyph::dash};
    case api::RssItemState::failed:
        return {Words::tr("Failed"), 0, Tone::danger, Glyph::alert};
    case api::RssItemState::listed:
    case api::RssItemState::unknown:
        break;
    }
    return {};
}

} // namespace

ItemsTab::ItemsTab(DaemonMirror& daemon, std::function<void(QString const&)> take_link)
    : daemon_(daemon), take_link_(std::move(take_link)), search_(search_box(tr("Search the items"))),
      feed_(new QComboBox), table_(new Table(tr("Items"), {{tr("Name")},
                                                           {tr("RSS feed"), 0, false, 1},
                                                           {tr("Date"), 20, false, 2},
                                                           {tr("Size"), 10, true},
                                                           {tr("Status"), 13}})),
      download_(button(tr("Download"), [this] {
          if (auto const item = chosen()) {
              item->cost > 0 ? ask_about_cost(*item) : download(*item);
          }
      })) {
    feed_->setAccessibleName(tr("RSS feed"));
    feed_->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    feed_->setMinimumContentsLength(14);
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    setLayout(column({{tools_above(row({{search_, 1000}, stretch, feed_}), table_), 1},
                      panel(row({{story_, 1}, download_}, 14), 10)},
                     0));
    connect(search_, &QLineEdit::textChanged, this, &ItemsTab::show_items);
    connect(feed_, &QComboBox::activated, this, &ItemsTab::fetch);
    connect(table_, &Table::itemSelectionChanged, this, &ItemsTab::show_chosen);
    connect(table_, &Table::activated, download_, &QPushButton::click);
    show_chosen();
}

void ItemsTab::show_feeds(std::vector<api::RssFeed> const& feeds) {
    std::map<std::int64_t, QString> names;
    for (auto const& feed : feeds) {
        names[feed.id] = one_line(feed.name);
    }
    if (std::exchange(feed_names_, names) != names) {
        auto const before = feed_->currentData();
        feed_->clear();
        feed_->addItem(tr("All RSS feeds"));
        for (auto const& [id, name] : names) {
            feed_->addItem(name, qint64{id});
        }
        feed_->setCurrentIndex(std::max(feed_->findData(before), 0));
    }
    if (!under_way_) {
        fetch();
    }
}

api::GetRssItems ItemsTab::question() const {
    auto const feed = feed_->currentData();
    return {.feed = feed.isValid() ? std::optional<std::int64_t>(feed.toLongLong()) : std::nullopt, .limit = 1000};
}

void ItemsTab::fetch() {
    under_way_ = std::make_unique<QObject>();
    daemon_.connection().ask(question(), under_way_.get(), [this](Result<api::RssItems> const& reply) {
        under_way_.reset();
        table_->set_placeholder(reply ? tr("No items here.") : sentence(reply.error()));
        if (reply && reply->items != items_) {
            items_ = reply->items;
            show_items();
        }
    });
}

void ItemsTab::show_items() {
    auto const words = search_key(search_->text()).split(' ', Qt::SkipEmptyParts);
    std::vector<Table::Row> rows;
    for (auto const& item : items_) {
        auto const title = one_line(item.title);
        if (std::ranges::all_of(words, [key = search_key(title)](QString const& word) { return key.contains(word); })) {
            auto const feed = feed_names_.find(item.feed);
            rows.push_back({QString::number(item.id),
                            {{title},
                             {feed == feed_names_.end() ? QString() : feed->second, 0, Tone::muted},
                             number_cell(item.date, date_text, Tone::muted),
                             item.size ? number_cell(*item.size, size_text) : Cell(),
                             item_status_cell(item.state)}});
        }
    }
    table_->show_rows(rows);
    show_chosen();
}

std::optional<api::RssItem> ItemsTab::chosen() const {
    auto const found = std::ranges::find(items_, table_->selected_keys().value(0).toLongLong(), &api::RssItem::id);
    return found == items_.end() ? std::nullopt : std::optional(*found);
}

void ItemsTab::show_chosen() {
    auto const item = chosen();
    story_->setText(!item                ? tr("Select an item to download it. A rule does that by itself.")
                    : item->link.empty() ? tr("It has no link to a torrent.")
                                         : sentence(excerpt(item->note, 300)));
    download_->setEnabled(item && !item->link.empty());
}

/// With a budget of nothing. If that is refused, the daemon has learnt the cost, or cannot know it yet.
void ItemsTab::download(api::RssItem const& item) {
    daemon_.connection().run(this, [this, id = item.id, listing = question()](rpc::Client const& client) {
        auto const added = client.call(api::AddRssItem{id, 0});
        return [this, id, added, items = client.call(listing).value_or(api::RssItems()).items] {
            auto const now = std::ranges::find(items, id, &api::RssItem::id);
            if (!added && now != items.end() && now->cost > 0) {
                ask_about_cost(*now);
            } else if (!added && now != items.end() && now->link.starts_with("magnet:")) {
                take_link_(QString::fromStdString(now->link));
            } else if (!added) {
                Q_EMIT daemon_.refused(sentence(added.error()));
            }
            daemon_.refresh_soon();
            fetch();
        };
    });
}

void ItemsTab::ask_about_cost(api::RssItem const& item) {
    auto const cost = item.cost.value_or(0);
    auto const& wallet = daemon_.wallet();
    confirm(
        window(), tr("This torrent costs credits"),
        tr("The most that “%1” can cost is %2. You have %3. %4")
            .arg(excerpt(item.title, 120), credits_text(cost), credits_text(wallet.total), shortage_text(wallet, cost)),
        tr("Download"),
        [this, id = item.id, cost](Dialog& dialog) {
            dialog.submit(daemon_, api::AddRssItem{id, cost}, [this](api::AddedTorrent const&) { fetch(); });
        },
        Emphasis::primary);
}

} // namespace quid::gui
