// The parts of the window whose cases are too rare, or too many, to play with real daemons.
#include "desktop.hpp"
#include "quid/gui/look/words.hpp"
#include "quid/gui/torrents/torrent_list.hpp"
#include "quid/gui/wallet/disputes_tab.hpp"
#include "quid/gui/window/intake.hpp"

#include <QAbstractItemModelTester>
#include <QDateTime>
#include <QLabel>

#include <cmath>
#include <random>
#include <set>

namespace quid::test {
namespace {

double luminance(QColor const& colour) {
    auto const linear = [](double part) {
        return part <= 0.04045 ? part / 12.92 : std::pow((part + 0.055) / 1.055, 2.4);
    };
    return 0.2126 * linear(colour.redF()) + 0.7152 * linear(colour.greenF()) + 0.0722 * linear(colour.blueF());
}

std::set<int> selected_ids(gui::TorrentList const& list) {
    std::set<int> ids;
    std::ranges::transform(list.selected(), std::inserter(ids, ids.end()), &gui::Torrent::id);
    return ids;
}

} // namespace

TEST_CASE("the selection stays with its torrents while rows come, go and change places") {
    Screen const screen;
    gui::DaemonMirror mirror({});
    gui::TorrentList list(mirror);
    QAbstractItemModelTester const tester(list.model(), QAbstractItemModelTester::FailureReportingMode::Fatal);
    list.sortByColumn(gui::TorrentModel::down, Qt::DescendingOrder);
    std::minstd_rand random(1);
    for (int round = 0; round < 30; ++round) {
        auto expected = selected_ids(list);
        gui::Snapshot snapshot;
        for (int id = 1; id <= 120; ++id) {
            if (random() % 8 == 0) {
                expected.erase(id);
            } else {
                snapshot.torrents.push_back(std::make_shared<gui::Torrent>(
                    gui::Torrent{.id = id, .down_rate = static_cast<qint64>(random() % 50)}));
            }
        }
        mirror.accept(snapshot);
        list.torrents().refresh();
        REQUIRE(list.model()->rowCount() == std::ssize(snapshot.torrents));
        REQUIRE(selected_ids(list) == expected);
        for (int row = 1; row < list.model()->rowCount(); ++row) {
            REQUIRE(list.torrents().torrent(row - 1)->down_rate >= list.torrents().torrent(row)->down_rate);
        }
        // Qt has a shortcut of its own for a table that is selected whole.
        if (round % 4 == 0) {
            list.selectAll();
        }
    }
}

TEST_CASE("pasted text gives its links, however it is laid out") {
    CHECK(gui::sources_in(QString("Look:\r\n MAGNET:?xt=a magnet:?xt=b\r\n\r\nhttps://example.org/a b.torrent\rbye")) ==
          QStringList{"MAGNET:?xt=a", "magnet:?xt=b", "https://example.org/a b.torrent"});
    CHECK(gui::sources_in(QString("\"quid://bank/01\n  23\"\n")) == QStringList{"\"quid://bank/01\n  23\""});
    QStringList const mixed{QString(40, 'a'), QString(40, 'B'), "magnet:?xt=a", QString(32, 'q'), "file:///a b"};
    CHECK(gui::sources_in(mixed.join(' ')) == mixed);
    CHECK(gui::sources_in(QString("a password")).isEmpty());
}

TEST_CASE("each stage of a dispute is told with its amount and its time") {
    Screen const screen;
    gui::DisputesTab tab;
    tab.show();
    std::set<QString> stories;
    using enum api::DisputeStage;
    for (auto const stage : {awaiting_key, complaining, claiming, awaiting_award, held, unknown}) {
        tab.show_disputes(
            {{.name = "film", .amount = 5, .stage = stage},
             {.name = "film", .amount = 7, .ends = QDateTime::currentSecsSinceEpoch() + 900'000, .stage = stage}});
        for (auto const* const label : tab.findChildren<QLabel*>()) {
            if (label->isVisible() && label->text().contains("12 credits") && label->text().contains("10 days")) {
                stories.insert(label->text());
            }
        }
    }
    CHECK(stories.size() == 6);
}

TEST_CASE("a wait says when it ends, if that is known") {
    gui::Torrent torrent{.state = api::TorrentState::waiting, .wait_reason = api::WaitReason::sellers_banned};
    CHECK_FALSE(gui::status_of(torrent).explanation.contains("ends"));
    torrent.wait_ends = 2'000'000'000;
    CHECK(gui::status_of(torrent).explanation.endsWith("This ends by " + gui::date_text(torrent.wait_ends) + '.'));
}

TEST_CASE("an excerpt is one short paragraph whose long words can be wrapped") {
    constexpr QChar may_break(0x200b);
    CHECK(gui::excerpt("two\n\nlines", 20) == "two lines");
    CHECK(gui::excerpt("a\x1b[2Jb", 20) == "a\uFFFD[2Jb");
    CHECK(gui::excerpt("ab\U0001F600", 3) == "ab…");
    CHECK(gui::excerpt(std::string(500, 'x'), 40).contains(may_break));
    CHECK(gui::excerpt(std::string(500, 'x'), 40).remove(may_break) == QString(40, 'x') + "…");
}

TEST_CASE("text has a contrast of 4.5 to 1 in both palettes") {
    using enum gui::Tone;
    Screen const screen;
    for (auto const* const theme : {"light", "dark"}) {
        gui::apply_theme(theme);
        for (auto const ink : {text, muted, accent, bartered, spent, earned, warning, danger}) {
            for (auto const ground : {window, card}) {
                auto const one = luminance(gui::colour(ink)) + 0.05;
                auto const other = luminance(gui::colour(ground)) + 0.05;
                INFO(theme << ": " << gui::colour(ink).name());
                CHECK(std::max(one / other, other / one) >= 4.5);
            }
        }
    }
}

} // namespace quid::test
