#include "quid/gui/browse/browse_page.hpp"

#include "quid/gui/browse/catalogue_list.hpp"
#include "quid/gui/browse/community_header.hpp"
#include "quid/gui/browse/entry_pane.hpp"
#include "quid/gui/dialogs/share_dialog.hpp"
#include "quid/gui/wallet/welcome_dialog.hpp"

#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QGuiApplication>
#include <QLineEdit>
#include <QPushButton>
#include <QShowEvent>

namespace quid::gui {
namespace {

constexpr float news_seconds = 60;
constexpr float reload_seconds = 2.5;
constexpr int longest_search = 200;

QComboBox* order_choice() {
    using enum api::CatalogueOrder;
    auto* const choice = new QComboBox;
    choice->setAccessibleName(Words::tr("Sort by"));
    for (auto const& [order, text] : {std::pair(best, Words::tr("Best match")),
                                      {newest, Words::tr("Date")},
                                      {seeders, Words::tr("Seeders")},
                                      {demand, Words::tr("Demand")},
                                      {size, Words::tr("Size")},
                                      {cost, Words::tr("Cost")},
                                      {name, Words::tr("Name")}}) {
        choice->addItem(text, static_cast<int>(order));
    }
    return choice;
}

} // namespace

BrowsePage::BrowsePage(DaemonMirror& daemon, CommunityWatch& community, Preferences& preferences)
    : daemon_(daemon), community_(community), words_(search_box(tr("Search the catalogue"))),
      filters_(new TagChips(letters(66), true, [this](std::string const& tag) { filter_by(tag, false); })),
      count_(label({}, Tone::muted)), only_ours_(new QCheckBox(tr("Published by &me"))), order_(order_choice()),
      trouble_(new Notice), list_(new CatalogueList(daemon)), pane_(new EntryPane(daemon)),
      join_(button(
          tr("Join a community…"),
          [this, &preferences] { open_welcome(window(), daemon_, preferences, Welcome::join); }, Emphasis::primary)),
      share_(button(
          tr("Share your own files…"), [this] { open_sharing(window(), daemon_); }, Emphasis::primary)),
      retry_(button(tr("Try again"), [this] { fetch_news(); })), clear_(button(tr("Show everything"),
                                                                               [this] {
                                                                                   tags_.clear();
                                                                                   only_ours_->setChecked(false);
                                                                                   words_->clear();
                                                                                   search();
                                                                               })),
      no_member_(new EmptyState(Glyph::compass, {}, {}, row({join_}))),
      no_entries_(new EmptyState(Glyph::compass, {}, {}, row({share_, retry_, clear_}))), results_(new QStackedWidget) {
    auto* const invitation = panel(column({no_member_}));
    invitation->setObjectName("sheet");
    addWidget(invitation);
    addWidget(lay_out_catalogue());

    connect(words_, &QLineEdit::textChanged, this, &BrowsePage::take_words);
    connect(words_, &QLineEdit::returnPressed, list_, qOverload<>(&QWidget::setFocus));
    connect(only_ours_, &QCheckBox::toggled, this, &BrowsePage::search);
    connect(order_, &QComboBox::activated, this,
            [this] { list_->set_order(api::CatalogueOrder{order_->currentData().toInt()}); });
    connect(list_, &CatalogueList::order_changed, this, &BrowsePage::search);
    connect(list_, &CatalogueList::activated, pane_, &EntryPane::open_entry);
    connect(list_, &CatalogueList::chosen_changed, this,
            [this] { pane_->show_entry(list_->chosen(), list_->entries().catalogue().knows_seeders); });
    connect(&list_->entries(), &CatalogueModel::settled, this, &BrowsePage::show_results);
    connect(pane_, &EntryPane::tag_chosen, this, [this](std::string const& tag) { filter_by(tag, true); });
    connect(pane_, &EntryPane::download_wanted, this, &BrowsePage::download_wanted);
    connect(pane_, &EntryPane::torrent_wanted, this, &BrowsePage::torrent_wanted);
    connect(pane_, &EntryPane::acted, this, &BrowsePage::fetch_news);
    connect(&daemon, &DaemonMirror::refreshed, this, &BrowsePage::tick);
    connect(&daemon, &DaemonMirror::link_changed, this, &BrowsePage::show_state);
    show_state();
    show_results();
}

QWidget* BrowsePage::lay_out_catalogue() {
    words_->setMaximumWidth(letters(64));
    words_->setToolTip(tr("Searches on this computer. Nobody learns what you look for."));
    divider_ = new QWidget;
    divider_->setObjectName("rule");
    divider_->setMinimumSize(1, 1);
    list_and_pane_ = row({{list_, 1}, divider_, pane_}, 0);
    results_->addWidget(no_entries_);
    results_->addWidget(panel(list_and_pane_));
    auto* const tools = folding_row({{row({{words_, 1000}, count_, stretch}, 12), 1},
                                     row({only_ours_, stretch, label(tr("Sort by"), Tone::muted), order_}, 12)},
                                    8, 95);
    return panel(column({new CommunityHeader(daemon_, community_),
                         trouble_,
                         column({tools, filters_}),
                         {card(column({results_}), 4), 1}},
                        12),
                 16);
}

void BrowsePage::resizeEvent(QResizeEvent* event) {
    bool const is_narrow = width() < letters(120);
    list_and_pane_->setDirection(is_narrow ? QBoxLayout::TopToBottom : QBoxLayout::LeftToRight);
    pane_->set_flat(is_narrow);
    QStackedWidget::resizeEvent(event);
}

void BrowsePage::showEvent(QShowEvent* event) {
    news_due_at_ = 0;
    reload_due_at_ = 0;
    tick();
    if (!event->spontaneous()) {
        words_->setFocus();
    }
}

void BrowsePage::take_words(QString const& typed) {
    // The search has the keyboard here, and so gets the Ctrl+V that adds a link everywhere else.
    auto const link = typed.trimmed();
    if (link.startsWith("magnet:?", Qt::CaseInsensitive) && link == QGuiApplication::clipboard()->text().trimmed()) {
        words_->clear();
        Q_EMIT download_wanted(link);
    } else {
        search();
    }
}

void BrowsePage::search() {
    filters_->show_tags(tags_);
    order_->setCurrentIndex(order_->findData(static_cast<int>(list_->order())));
    list_->entries().search({.words = words_->text().trimmed().left(longest_search).toStdString(),
                             .tags = tags_,
                             .only_ours = only_ours_->isChecked(),
                             .order = list_->order(),
                             .reversed = list_->is_reversed()});
}

void BrowsePage::filter_by(std::string const& tag, bool on) {
    std::erase(tags_, tag);
    if (on) {
        tags_.push_back(tag);
    }
    search();
}

void BrowsePage::tick() {
    show_state();
    if (!isVisible() || !daemon_.is_connected() || !daemon_.wallet().member) {
        return;
    }
    if (daemon_.now() >= reload_due_at_) {
        reload_due_at_ = daemon_.now() + reload_seconds;
        list_->entries().answered() ? list_->entries().reload() : search();
    }
    if (daemon_.now() >= news_due_at_) {
        fetch_news();
    }
}

void BrowsePage::fetch_news() {
    // What is on its way may be older than the reason for this call, so the next tick asks again.
    news_due_at_ = is_fetching_news_ ? 0 : daemon_.now() + news_seconds;
    if (std::exchange(is_fetching_news_, true)) {
        return;
    }
    retry_->setEnabled(false);
    // The search's answer tells of any trouble.
    daemon_.connection().ask(api::RefreshCatalogue(), this, [this](Result<api::CatalogueState> const& /*state*/) {
        is_fetching_news_ = false;
        retry_->setEnabled(true);
        list_->entries().reload();
        community_.refresh_soon();
    });
}

void BrowsePage::show_state() {
    bool const is_connected = daemon_.is_connected();
    if (is_connected) {
        no_member_->say(Glyph::compass, tr("See what a community shares"),
                        tr("Each community has a catalogue of its members' torrents. Join one with an invite link, "
                           "and search it here."));
    } else {
        no_member_->say(Glyph::clock, tr("Not connected"), tr("The catalogue appears here once the daemon answers."));
    }
    join_->setVisible(is_connected);
    bool const shows_catalogue = is_connected && daemon_.wallet().member;
    if (shows_catalogue != (currentIndex() == 1)) {
        setCurrentIndex(shows_catalogue ? 1 : 0);
        if (isVisible()) {
            words_->setFocus();
        }
    }
}

void BrowsePage::show_results() {
    auto const& entries = list_->entries();
    auto const& catalogue = entries.catalogue();
    auto const found = entries.problem().isEmpty() ? entries.rowCount({}) : 0;
    auto const all = torrents_text(catalogue.entries);
    count_->setText(catalogue.entries == 0       ? QString()
                    : found == catalogue.entries ? all
                                                 : tr("%1 of %2").arg(number_text(found), all));
    if (catalogue.entries > 0 && !catalogue.problem.empty()) {
        trouble_->say(tr("This copy of the catalogue may be out of date. %1")
                          .arg(sentence(QString::fromStdString(catalogue.problem))),
                      Tone::warning, tr("Try again"), [this] { fetch_news(); });
    } else {
        trouble_->say(catalogue.entries > 0 && !catalogue.is_whole
                          ? tr("Quid is still reading the catalogue, so a search may find more in a moment.")
                          : QString(),
                      Tone::muted);
    }
    results_->setCurrentIndex(found > 0 ? 1 : 0);
    if (found == 0) {
        show_absence();
    }
}

void BrowsePage::show_absence() {
    auto const& entries = list_->entries();
    auto const& catalogue = entries.catalogue();
    QPushButton const* way_out = nullptr;
    if (!entries.problem().isEmpty()) {
        no_entries_->say(Glyph::alert, tr("The catalogue cannot be searched"), entries.problem());
    } else if (catalogue.entries > 0) {
        no_entries_->say(
            Glyph::search, tr("Nothing found"),
            only_ours_->isChecked()
                ? tr("You have published nothing that fits.")
                : tr("No name, description or tag has all of that. Try fewer words, or just their beginnings."));
        way_out = clear_;
    } else if (!catalogue.problem.empty()) {
        no_entries_->say(Glyph::alert, tr("The catalogue cannot be read"),
                         tr("%1 Quid keeps trying, and your torrents go on.")
                             .arg(sentence(QString::fromStdString(catalogue.problem))));
        way_out = retry_;
    } else if (!catalogue.is_whole) {
        no_entries_->say(Glyph::clock, tr("Reading the catalogue…"),
                         tr("Quid keeps all of it on this computer, so nobody learns what you look for."));
    } else {
        no_entries_->say(Glyph::compass, tr("Nothing has been published yet"),
                         tr("Be the first. Share a file or a folder, tick “Publish it in the catalogue”, and earn "
                            "credits when members download it."));
        way_out = share_;
    }
    for (auto* const each : {share_, retry_, clear_}) {
        each->setVisible(each == way_out);
    }
}

} // namespace quid::gui

#include "moc_browse_page.cpp"
#include "quid/gui/widgets/folding_row.hpp"
