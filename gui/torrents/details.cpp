#include "quid/gui/torrents/details.hpp"

#include "quid/gui/torrents/speed_plot.hpp"
#include "quid/gui/widgets/parts.hpp"

#include <QStackedLayout>
#include <QTabWidget>

namespace quid::gui {

Details::Details(DaemonMirror& daemon, Preferences& preferences)
    : daemon_(daemon), pages_(new QStackedLayout(this)), tabs_(new QTabWidget), summary_(paragraph({}, Tone::muted)),
      plot_(new SpeedPlot) {
    tabs_->setAccessibleName(Words::tr("Details"));
    tabs_->addTab(overview_tab(daemon, preferences), Words::tr("Overview"));
    tabs_->addTab(files_tab(daemon, preferences), Words::tr("Files"));
    tabs_->addTab(peers_tab(daemon), Words::tr("Peers"));
    tabs_->addTab(trackers_tab(daemon), Words::tr("Trackers"));
    tabs_->addTab(speed_tab(daemon), Words::tr("Speed"));
    tabs_->addTab(events_tab(), Words::tr("Events"));
    tabs_->setCurrentIndex(preferences.value("layout/tab").toInt());
    connect(tabs_, &QTabWidget::currentChanged, this, [this, &preferences](int index) {
        if (torrent_) {
            preferences.setValue("layout/tab", index);
            start_over();
        }
    });

    auto* const legend = row({heading(Words::tr("All torrents")),
                              legend_dot(Tone::accent),
                              label(Words::tr("Down")),
                              legend_dot(Tone::earned),
                              label(Words::tr("Up")),
                              {summary_, 1}},
                             6);
    summary_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    legend->insertSpacing(3, 8);
    legend->insertSpacing(1, 14);
    for (auto* const page : {panel(column({legend, {plot_, 1}}), 14), panel(column({tabs_}))}) {
        page->setObjectName("sheet");
        pages_->addWidget(page);
    }
}

DetailTab* Details::tab() const {
    return static_cast<DetailTab*>(tabs_->currentWidget());
}

void Details::show_torrents(std::vector<TorrentPtr> const& torrents) {
    auto const before = std::exchange(torrent_, torrents.size() == 1 ? torrents.front() : nullptr);
    pages_->setCurrentIndex(torrent_ ? 1 : 0);
    if (!torrent_) {
        question_.reset();
        show_summary(torrents);
    } else if (!before || before->hash != torrent_->hash) {
        start_over();
    } else if (!question_) {
        fetch();
    }
}

void Details::show_summary(std::vector<TorrentPtr> const& torrents) {
    qint64 size = 0;
    qint64 spent = 0;
    qint64 earned = 0;
    for (auto const& torrent : torrents) {
        size += torrent->size;
        spent += torrent->spent;
        earned += torrent->earned;
    }
    summary_->setText(torrents.empty() ? Words::tr("Select a torrent to see its details")
                                       : Words::tr("%1 selected: %2, %3 spent, %4 earned")
                                             .arg(number_text(std::ssize(torrents)), size_text(size),
                                                  credits_text(spent), number_text(earned)));
    plot_->show_log(daemon_.speeds(std::nullopt), daemon_.now());
}

void Details::start_over() {
    question_.reset();
    tab()->present(torrent_, {});
    fetch();
}

void Details::fetch() {
    if (!isVisible() || !daemon_.is_connected()) {
        return;
    }
    question_ = std::make_unique<QObject>();
    daemon_.connection().run(
        question_.get(), [this, torrent = torrent_, wanted = tab()->fields()](rpc::Client const& client) {
            auto detail = get_fields(client, *torrent, wanted).map([](api::TorrentFields const& fields) {
                return Detail{fields, read_files(fields)};
            });
            return [this, detail = std::move(detail)] {
                question_.reset();
                if (detail) {
                    tab()->present(torrent_, *detail);
                }
            };
        });
}

} // namespace quid::gui
