// What one refresh costs the window's thread: taking the snapshot in, sorting, counting, and painting the whole window.
#include "quid/gui/torrents/torrent_list.hpp"
#include "quid/gui/window/main_window.hpp"
#include "quid/tests/support/temp_folder.hpp"

#include <QApplication>
#include <benchmark/benchmark.h>

#include <random>

namespace quid::gui {
namespace {

constexpr qint64 bytes_per_gib = qint64{1} << 30;

/// The worst case: every torrent has changed, and so has its place in a list that is sorted by speed.
Snapshot busy_snapshot(int torrents, std::uint32_t seed) {
    std::minstd_rand random(seed);
    Snapshot snapshot{.wallet = {.member = true, .total = 5000, .ready = 5000}};
    for (int id = 1; id <= torrents; ++id) {
        auto const name = QString("Lecture series %1, part %2 (1080p).mkv").arg(id % 97).arg(id);
        auto const draw = [&](qint64 bound) { return static_cast<qint64>(random()) % bound; };
        snapshot.torrents.push_back(std::make_shared<Torrent>(Torrent{
            .id = id,
            .hash = QString::number(id).rightJustified(40, '0'),
            .name = name,
            .sort_name = sort_key(name),
            .search_name = search_key(name),
            .labels = {QString("label %1").arg(id % 12)},
            .state = id % 3 == 0 ? TorrentState::seeding : TorrentState::downloading,
            .has_metadata = true,
            .progress = static_cast<double>(draw(1000)) / 1000,
            .seconds_left = draw(90'000),
            .size = bytes_per_gib,
            .down_rate = draw(5'000'000),
            .up_rate = draw(5'000'000),
            .bought_bytes = draw(bytes_per_gib / 4),
            .bartered_bytes = draw(bytes_per_gib / 4),
            .spent = draw(1000),
            .earned = draw(1000),
        }));
    }
    return snapshot;
}

void refresh_window(benchmark::State& state) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    int count = 1;
    std::array name{const_cast<char*>("quid-bench")};
    QApplication const application(count, name.data());
    apply_theme("light");
    test::TempFolder const folder;
    Preferences preferences(folder.path());
    DaemonMirror daemon({.folder = folder.path()});
    MainWindow window(daemon, preferences);
    window.resize(1600, 1000);
    window.show();

    auto const torrents = static_cast<int>(state.range(0));
    daemon.accept(busy_snapshot(torrents, 1));
    for (auto* const view : window.findChildren<QTreeView*>()) {
        if (auto* const list = dynamic_cast<TorrentList*>(view)) {
            list->sortByColumn(TorrentModel::down, Qt::DescendingOrder);
            state.range(1) != 0 ? list->selectAll() : list->clearSelection();
        }
    }
    QApplication::processEvents();
    for (std::uint32_t round = 2; state.KeepRunning(); ++round) {
        // A worker does this part in the real program.
        state.PauseTiming();
        auto const snapshot = busy_snapshot(torrents, round);
        state.ResumeTiming();
        daemon.accept(snapshot);
        window.update();
        QApplication::processEvents();
    }
}

BENCHMARK(refresh_window)
    ->Name("gui/refresh")
    ->ArgNames({"torrents", "all_selected"})
    ->Args({500, 0})
    ->Args({5000, 0})
    ->Args({5000, 1})
    ->Unit(benchmark::kMillisecond);

} // namespace
} // namespace quid::gui
