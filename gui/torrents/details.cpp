#include "quid/gui/torrents/details.hpp"

#include "quid/gui/torrents/speed_plot.hpp"
#include "quid/gui/widgets/parts.hpp"

#include <QJsonArray>
#include <QStackedLayout>
#include <QTabWidget>

namespace quid::gui {

Details::Details(Session& session, Preferences& preferences)
    : session_(session), pages_(new QStackedLayout(this)), tabs_(new QTabWidget), summary_(label({}, Tone::muted)),
      plot_(new SpeedPlot) {
    tabs_->setAccessibleName(Words::tr("Details"));
    tabs_->addTab(overview_tab(session, preferences), Words::tr("Overview"));
    tabs_->addTab(files_tab(session), Words::tr("Files"));
    tabs_->addTab(peers_tab(session), Words::tr("Peers"));
    tabs_->addTab(trackers_tab(session), Words::tr("Trackers"));
    tabs_->addTab(speed_tab(session), Words::tr("Speed"));
    tabs_->setCurrentIndex(preferences.value("layout/tab").toInt());
    connect(tabs_, &QTabWidget::currentChanged, this, [this, &preferences](int index) {
        if (torrent_) {
            preferences.setValue("layout/tab", index);
            start_over();
        }
    });

    auto* const legend = row({heading(Words::tr("All torrents")), legend_dot(Tone::accent), label(Words::tr("Down")),
                              legend_dot(Tone::earned), label(Words::tr("Up")), stretch, summary_},
                             6);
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
    plot_->show_log(session_.speeds(std::nullopt), session_.now());
}

void Details::start_over() {
    question_.reset();
    tab()->present(torrent_, {});
    fetch();
}

void Details::fetch() {
    if (!isVisible() || !session_.is_connected()) {
        return;
    }
    question_ = std::make_unique<QObject>();
    QJsonObject const request{{"ids", torrent_->hash}, {"fields", QJsonArray::fromStringList(tab()->fields())}};
    session_.connection().run(question_.get(), [this, request](Connection::Call const& call) {
        auto detail = call("torrent-get", request).map([](QJsonObject const& reply) {
            auto const fields = reply[u"torrents"][0].toObject();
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
