#include "quid/simnet/report/output.hpp"

#include "quid/base/files.hpp"
#include "quid/simnet/engine/clock.hpp"
#include "quid/simnet/report/statistics.hpp"

#include <nlohmann/json.hpp>
#include <unistd.h>

namespace quid::sim {
namespace {

// Names of classes and torrents start with a letter or digit and hold no punctuation, so they need no quoting.

std::string peers_csv(Scenario const& scenario, Results const& results) {
    std::string csv =
        "peer,class,strategy,arrived_s,present_s,uploaded_bytes,given_bytes,received_bytes,bought_bytes,"
        "bartered_bytes,credit,debt,gain,times_banned,identities,upload_bytes_per_s,download_bytes_per_s,latency_s\n";
    for (std::size_t id = 0; id < results.peers.size(); ++id) {
        auto const& peer = results.peers[id];
        auto const& plan = scenario.classes[peer.peer_class];
        if (peer.has_arrived) {
            csv += fmt::format("{},{},{},{},{:.3f},{:.0f},{},{},{},{},{},{},{},{},{},{},{},{}\n", id, plan.name,
                               plan.strategy, seconds_in(peer.arrived), peer.seconds_present, peer.uploaded_bytes,
                               peer.given_bytes, peer.received_bytes, peer.bought_bytes, peer.bartered_bytes,
                               peer.credit, peer.debt, gain_of(scenario, peer), peer.times_banned, peer.identities,
                               peer.upload, peer.download, seconds_in(peer.latency));
        }
    }
    return csv;
}

std::string downloads_csv(Scenario const& scenario, Results const& results) {
    std::string csv = "peer,class,torrent,number,age_s,orphaned,started_s,took_s\n";
    for (auto const& download : results.downloads) {
        auto const& torrent = results.torrents[download.torrent];
        csv += fmt::format(
            "{},{},{},{},{},{:d},{},{}\n", download.peer,
            scenario.classes[results.peers[download.peer].peer_class].name, scenario.torrents[torrent.group].name,
            torrent.number + 1, seconds_in(download.started - torrent.published), download.orphaned,
            seconds_in(download.started), download.took ? fmt::format("{}", seconds_in(*download.took)) : "");
    }
    return csv;
}

std::string timeline_csv(Scenario const& scenario, Results const& results) {
    bool const has_costs = results.money && !results.is_live;
    std::string csv = "time_s,downloading,seeding,finished,seeded_torrents,upload_utilisation,delivered_mib_per_s";
    csv += results.money ? ",wealth_gini,no_credit_share" : "";
    csv += has_costs ? ",peer_overhead,server_overhead,bank_requests_per_s,bank_utilisation,feed_reads_per_s,"
                       "dispute_requests_per_s\n"
                     : "\n";
    for (std::size_t index = 1; index < results.samples.size(); ++index) {
        auto const& sample = results.samples[index];
        Interval const last(scenario, results.samples[index - 1], sample);
        csv += fmt::format("{},{},{},{},{},{:.4f},{:.6g}", seconds_in(sample.time), sample.downloading, sample.seeding,
                           sample.finished, sample.seeded_torrents, last.upload_utilisation, last.delivered_mib_per_s);
        csv += results.money ? fmt::format(",{:.4f},{:.4f}", sample.wealth_gini, sample.no_credit_share) : "";
        csv += has_costs ? fmt::format(",{:.4g},{:.4g},{:.4g},{:.4g},{:.4g},{:.4g}\n", last.peer_overhead,
                                       last.server_overhead, last.bank_requests_per_s, last.bank_utilisation,
                                       last.feed_reads_per_s, last.dispute_requests_per_s)
                         : "\n";
    }
    return csv;
}

Result<> write_trace(Scenario const& scenario, Results const& results, Trace const& trace,
                     std::filesystem::path const& folder) {
    constexpr std::array deals{"unpaid", "purchase", "barter"};
    constexpr std::array causes{"away", "no-credit", "no-source", "choked", "exchange"};
    auto const cells_of = [&](std::size_t index) {
        auto const& torrent = results.torrents[index];
        return fmt::format("{},{}", scenario.torrents[torrent.group].name, torrent.number + 1);
    };
    std::string trades = "time_s,torrent,number,sender,receiver,kind,bytes,credits\n";
    for (auto const& trade : trace.trades) {
        trades += fmt::format("{},{},{},{},{},{},{}\n", seconds_in(trade.time), cells_of(trade.torrent), trade.sender,
                              trade.receiver, deals.at(static_cast<std::size_t>(trade.deal)), trade.bytes, trade.paid);
    }
    std::string waits = "from_s,until_s,torrent,number,peer,cause\n";
    for (auto const& wait : trace.waits) {
        waits += fmt::format("{},{},{},{},{}\n", seconds_in(wait.from), seconds_in(wait.until), cells_of(wait.torrent),
                             wait.peer, causes.at(static_cast<std::size_t>(wait.cause)));
    }
    QUID_CHECK(write_output(folder / "trades.csv", trades));
    return write_output(folder / "waits.csv", waits);
}

} // namespace

Interval::Interval(Scenario const& scenario, Sample const& before, Sample const& after) {
    auto const added = [&](auto Totals::* total) {
        return static_cast<double>(after.totals.*total - before.totals.*total);
    };
    auto const per_second = [&](auto total) {
        return ratio(added(total), seconds_in(after.time - before.time)).value_or(0);
    };
    // Sums of rates leave a little dust where the answer is zero.
    auto const per_byte = [&](auto part, auto whole) {
        return added(whole) < 1 ? 0 : std::max(added(part), 0.0) / added(whole);
    };
    upload_utilisation = per_byte(&Totals::uploaded_bytes, &Totals::upload_capacity_bytes);
    delivered_mib_per_s = in_mebibytes(per_second(&Totals::delivered_bytes));
    peer_overhead = per_byte(&Totals::payment_bytes, &Totals::delivered_bytes);
    server_overhead = per_byte(&Totals::server_bytes, &Totals::delivered_bytes);
    bank_requests_per_s = per_second(&Totals::bank_requests);
    bank_utilisation = per_second(&Totals::bank_cpu_ms) / 1000 / static_cast<double>(scenario.community.bank_cores);
    feed_reads_per_s = per_second(&Totals::arbiter_feed_reads);
    dispute_requests_per_s = per_second(&Totals::dispute_requests);
}

std::string csv_cell(std::string_view text) {
    std::string cell = text.find_first_of("=+-@\t\r") == 0 ? "'" : "";
    for (char const letter : text) {
        cell.append(letter == '"' ? 2 : 1, letter);
    }
    return cell.find_first_of(",\"\r\n") == std::string::npos ? cell : '"' + cell + '"';
}

Result<> make_output_folder(std::filesystem::path const& folder) {
    std::error_code error;
    create_directories(folder, error);
    if (error) {
        return fail("cannot create {}: {}", folder.string(), error.message());
    }
    return access(folder.c_str(), W_OK) == 0 ? Result<>() : file_error("write to", folder);
}

Result<> write_output(std::filesystem::path const& file, std::string_view text) {
    return write_file(file, as_bytes(text), Readers::everyone);
}

Result<> write_run(Scenario const& scenario, Results const& results, std::filesystem::path const& folder) {
    auto const summary = summarise(scenario, results);
    QUID_CHECK(make_output_folder(folder));
    QUID_CHECK(write_output(folder / "peers.csv", peers_csv(scenario, results)));
    QUID_CHECK(write_output(folder / "downloads.csv", downloads_csv(scenario, results)));
    QUID_CHECK(write_output(folder / "timeline.csv", timeline_csv(scenario, results)));
    // An earlier run's would pass for this one's.
    std::error_code missing;
    remove(folder / "trades.csv", missing);
    remove(folder / "waits.csv", missing);
    QUID_CHECK(results.trace ? write_trace(scenario, results, *results.trace, folder) : Result<>());
    QUID_CHECK(write_report(run_report(scenario, results, summary), folder));
    QUID_CHECK(write_resolved(scenario, folder));
    return write_summary(summary, folder);
}

Result<> write_report(Page const& page, std::filesystem::path const& folder) {
    QUID_CHECK(make_output_folder(folder / "figures"));
    for (auto const& [name, svg] : page.figures()) {
        QUID_CHECK(write_output(folder / "figures" / name, svg));
    }
    return write_output(folder / "report.html", page.html());
}

Result<> write_resolved(Scenario const& scenario, std::filesystem::path const& folder, std::string_view more) {
    for (auto const& [name, csv] : scenario.traces) {
        QUID_CHECK(write_output(folder / name, csv));
    }
    return write_output(folder / "resolved.toml",
                        fmt::format("# Resolved by Quid {}.\n{}{}", QUID_VERSION, scenario.resolved, more));
}

Result<> write_summary(Summary const& summary, std::filesystem::path const& folder) {
    return write_output(folder / "summary.json", summary.dump(2, ' ', false, Summary::error_handler_t::replace) + '\n');
}

} // namespace quid::sim
