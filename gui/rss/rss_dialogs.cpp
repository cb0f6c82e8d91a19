#include "quid/gui/rss/rss_dialogs.hpp"

#include "quid/gui/widgets/form.hpp"
#include "quid/gui/widgets/table.hpp"

#include <QCheckBox>
#include <QTabWidget>

namespace quid::gui {
namespace {

Editable<Form::OptionalNumber> in_mebibytes(Form::OptionalNumber& bytes) {
    constexpr std::int64_t mebibyte = 1 << 20;
    return {bytes ? Form::OptionalNumber(*bytes / mebibyte) : std::nullopt,
            [&bytes](Form::OptionalNumber const& chosen) {
                bytes = chosen ? Form::OptionalNumber(*chosen * mebibyte) : std::nullopt;
            }};
}

class RuleDialog : public Dialog {
    Q_DECLARE_TR_FUNCTIONS(RuleDialog)

public:
    RuleDialog(QWidget* parent, DaemonMirror& daemon, api::RssRule const& rule, std::vector<api::RssFeed> const& feeds)
        : Dialog(parent, rule.id == 0 ? tr("New rule") : tr("Edit the rule")), daemon_(daemon), found_(rule),
          draft_(rule) {
        set_width(88);
        auto* const tabs = new QTabWidget;
        tabs->addTab(matching_page(feeds), tr("What it takes"));
        tabs->addTab(placing_page(), tr("Where it goes"));
        if (daemon.wallet().member) {
            tabs->addTab(spending_page(), tr("Money"));
        }
        matches_->setProperty("framed", true);
        matches_->setSelectionMode(QAbstractItemView::NoSelection);
        matches_->setFixedHeight((fontMetrics().height() + 12) * 4 + 6);
        arrange(column({tabs, matches_, existing_}, 10), tr("Save"),
                [this] { submit(daemon_, api::SetRssRule{gather(), existing_->isChecked()}); });
        auto* const timer = new QTimer(this);
        connect(timer, &QTimer::timeout, this, [this] { preview(); });
        timer->start(300);
        preview();
    }

private:
    QWidget* matching_page(std::vector<api::RssFeed> const& feeds) {
        auto* const page = form_.begin_page();
        form_.text(editable(draft_.name), tr("&Name"), {});
        add_feed_choice(feeds);
        form_.text(editable(draft_.contains), tr("Must &contain"), tr("All of these words. | parts alternatives"));
        form_.text(editable(draft_.excludes), tr("Must n&ot contain"), tr("None of these words"));
        form_.flag(editable(draft_.is_regex), tr("These two are &regular expressions"));
        form_.flag(editable(draft_.takes_episodes_once), tr("Take each &episode only once"));
        form_.optional_number(in_mebibytes(draft_.min_size), tr("No smaller than"), {0, 1e9, tr("MiB")}, 100);
        form_.optional_number(in_mebibytes(draft_.max_size), tr("No larger than"), {0, 1e9, tr("MiB")}, 10'240);
        return page;
    }

    void add_feed_choice(std::vector<api::RssFeed> const& feeds) {
        std::vector<std::vector<std::int64_t>> choices(1);
        Form::Options options{{tr("All"), 0}};
        auto const add = [&](QString const& name, std::vector<std::int64_t> const& ids) {
            options.append({name, static_cast<int>(choices.size())});
            choices.push_back(ids);
        };
        for (auto const& feed : feeds) {
            add(one_line(feed.name).left(40), {feed.id});
        }
        if (std::ranges::count(choices, found_.feeds) == 0) {
            add(tr("The %1 that it has now").arg(found_.feeds.size()), found_.feeds);
        }
        form_.choice({static_cast<int>(std::ranges::find(choices, found_.feeds) - choices.begin()),
                      [this, choices](int chosen) { draft_.feeds = choices[chosen]; }},
                     tr("RSS &feed"), options);
    }

    QWidget* placing_page() {
        auto* const page = form_.begin_page();
        form_.text({qt_strings(draft_.labels).join(", ").toStdString(),
                    [this](std::string const& typed) { draft_.labels = comma_list(QString::fromStdString(typed)); }},
                   tr("&Labels"), tr("Optional, with commas between them"));
        form_.folder(daemon_, editable(draft_.folder), tr("Save &in"), tr("The usual folder, or that of a label"));
        form_.flag(editable(draft_.paused), tr("Add them &paused"));
        form_.flag(editable(draft_.is_enabled), tr("This rule is on"));
        return page;
    }

    QWidget* spending_page() {
        auto* const page = form_.begin_page();
        form_.number(editable(draft_.cap), tr("Spending &cap"), credits_range());
        form_.number(editable(draft_.period_days), tr("F&or every"), {1, 365, tr("days")});
        form_.hint(
            tr("Whoever writes the RSS feed decides what is in it. With a cap of 0, the rule adds only what is free."));
        form_.section(tr("For each torrent"));
        form_.optional_number(editable(draft_.budget), tr("Budget"), credits_range(), 1000);
        form_.optional_number(editable(draft_.max_price), tr("Price limit"), price_range(),
                              daemon_.facts().standard_price);
        return page;
    }

    api::RssRule const& gather() {
        draft_ = found_;
        form_.commit();
        return draft_;
    }

    void preview() {
        if (is_asking_ || previewed_ == gather()) {
            return;
        }
        is_asking_ = true;
        previewed_ = gather();
        daemon_.connection().ask(
            api::GetRssItems{.rule = previewed_}, this, [this](Result<api::RssItems> const& reply) {
                is_asking_ = false;
                auto const found = reply.value_or(api::RssItems());
                std::vector<Table::Row> rows;
                std::ranges::transform(found.items, std::back_inserter(rows), [](api::RssItem const& item) {
                    return Table::Row{
                        QString::number(item.id),
                        {{one_line(item.title)}, item.size ? number_cell(*item.size, size_text) : Cell()}};
                });
                matches_->set_placeholder(reply ? tr("Nothing that is listed now matches.") : sentence(reply.error()));
                matches_->show_rows(rows);
                existing_->setText(tr("&Also take what is listed now (%1), and not only what comes later")
                                       .arg(number_text(found.total)));
            });
    }

    DaemonMirror& daemon_;
    api::RssRule found_;
    api::RssRule draft_;
    std::optional<api::RssRule> previewed_;
    bool is_asking_ = false;
    Form form_;
    Table* matches_ = new Table(tr("Matches"), {{tr("What it matches now")}, {tr("Size"), 10, true}});
    QCheckBox* existing_ = new QCheckBox(tr("&Also take what is listed now"));
};

} // namespace

QDialog* open_feed_editor(QWidget* parent, DaemonMirror& daemon, api::RssFeed const& feed) {
    auto const title = feed.id == 0 ? Words::tr("Add an RSS feed") : Words::tr("Edit the RSS feed");
    auto const request = std::make_shared<api::SetRssFeed>();
    auto const change = [request]<class T>(T const& shown, std::optional<T> api::SetRssFeed::* member) {
        return Editable<T>(shown, [request, member](T const& chosen) { (*request).*member = chosen; });
    };
    auto const form = std::make_shared<Form>();
    auto* const page = form->begin_dialog(title);
    form->text(change(feed.url, &api::SetRssFeed::url), Words::tr("&Address"), "https://…");
    form->text(change(feed.name, &api::SetRssFeed::name), Words::tr("&Name"), Words::tr("Its own title"));
    form->text(change(feed.cookies, &api::SetRssFeed::cookies), Words::tr("&Cookies"),
               Words::tr("Only if the site needs them: uid=1; pass=…"));
    form->flag(change(feed.is_enabled, &api::SetRssFeed::is_enabled), Words::tr("&Read it regularly"));
    auto* const dialog = new Dialog(parent, title);
    dialog->arrange(column({page}), Words::tr("Save"), [=, &daemon, id = feed.id] {
        *request = {id};
        form->commit();
        dialog->submit(daemon, *request);
    });
    dialog->open();
    return dialog;
}

QDialog* open_rule_editor(QWidget* parent, DaemonMirror& daemon, api::RssRule const& rule,
                          std::vector<api::RssFeed> const& feeds) {
    auto* const dialog = new RuleDialog(parent, daemon, rule, feeds);
    dialog->open();
    return dialog;
}

} // namespace quid::gui
