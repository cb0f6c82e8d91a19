#include "quid/simnet/report/summary.hpp"

#include "quid/simnet/engine/clock.hpp"
#include "quid/simnet/report/statistics.hpp"

#include <nlohmann/json.hpp>

#include <numeric>

namespace quid::sim {
namespace {

constexpr int summary_format = 1;

std::optional<double> mean_of(std::vector<double> const& values) {
    return ratio(std::accumulate(values.begin(), values.end(), 0.0), values.size());
}

/// An unfinished download counts as slower than any other, so a quantile that falls among those is null.
template <class Filter>
Summary download_figures(Results const& results, Filter is_counted) {
    std::vector<double> times;
    std::vector<double> finished;
    for (auto const& download : results.downloads) {
        if (is_counted(download)) {
            times.push_back(download.took ? finished.emplace_back(seconds_in(*download.took)) : HUGE_VAL);
        }
    }
    return {{"started", times.size()},
            {"finished", finished.size()},
            {"finished_share", rounded(ratio(finished.size(), times.size()))},
            {"p10_s", rounded(quantile(times, 0.1))},
            {"median_s", rounded(quantile(times, 0.5))},
            {"p90_s", rounded(quantile(times, 0.9))},
            {"slowest_s", rounded(quantile(times, 1))},
            {"mean_finished_s", rounded(mean_of(finished))}};
}

Summary class_figures(Scenario const& scenario, Results const& results, std::size_t index) {
    auto const& plan = scenario.classes[index];
    auto const each = [&](auto value_of) {
        std::vector<double> values;
        for (auto const& peer : results.peers) {
            if (peer.peer_class == index && peer.has_arrived) {
                values.push_back(static_cast<double>(std::invoke(value_of, peer)));
            }
        }
        return values;
    };
    auto const received = each([](PeerResult const& peer) { return in_mebibytes(peer.received_bytes); });
    auto const gains = each([&](PeerResult const& peer) { return gain_of(scenario, peer); });
    auto const capacity = mean_of(each([](PeerResult const& peer) {
                              return peer.seconds_present * static_cast<double>(peer.upload);
                          })).value_or(0);
    auto const own_class_share = ratio(mean_of(each(&PeerResult::given_to_own_class_bytes)).value_or(0),
                                       mean_of(each(&PeerResult::given_bytes)).value_or(0));

    Summary figures{{"strategy", plan.strategy}, {"peers", received.size()}};
    figures.update(download_figures(
        results, [&](DownloadResult const& download) { return results.peers[download.peer].peer_class == index; }));
    figures.update(
        {{"upload_utilisation", rounded(ratio(mean_of(each(&PeerResult::uploaded_bytes)).value_or(0), capacity))},
         {"given_mib", rounded(mean_of(each([](PeerResult const& peer) { return in_mebibytes(peer.given_bytes); })))},
         {"own_class_share", rounded(results.is_live ? std::nullopt : own_class_share)},
         {"received_mib", rounded(mean_of(received))},
         {"most_received_mib", rounded(quantile(received, 1))},
         {"credit", rounded(scenario.is_paid() ? mean_of(each(&PeerResult::credit)) : std::nullopt)},
         {"gain", rounded(mean_of(gains))},
         {"most_gain", rounded(quantile(gains, 1))},
         {"least_gain", rounded(quantile(gains, 0))},
         {"identities", rounded(mean_of(each(&PeerResult::identities)))},
         {"times_banned", rounded(results.is_live ? std::nullopt : mean_of(each(&PeerResult::times_banned)))}});
    return figures;
}

Summary torrent_figures(Results const& results, std::size_t group) {
    double seeded = 0;
    double published = 0;
    std::vector<double> costs;
    for (auto const& torrent : results.torrents) {
        if (torrent.group == group && torrent.first_copy_cost) {
            costs.push_back(*torrent.first_copy_cost);
        }
        if (torrent.group == group && torrent.published < results.length) {
            seeded += torrent.seconds_seeded;
            published += seconds_in(results.length - torrent.published);
        }
    }
    auto figures = download_figures(
        results, [&](DownloadResult const& download) { return results.torrents[download.torrent].group == group; });
    figures["seeded_share"] = rounded(ratio(seeded, published));
    figures["first_copy_cost"] = rounded(mean_of(costs));
    return figures;
}

/// Over those who downloaded: how alike their shares of giving in all their traffic are.
std::optional<double> fairness_of(Results const& results) {
    std::vector<double> shares;
    for (auto const& peer : results.peers) {
        if (peer.received_bytes > 0) {
            shares.push_back(*ratio(peer.given_bytes, peer.given_bytes + peer.received_bytes));
        }
    }
    return jain_index(shares);
}

Summary wealth_figures(Results const& results) {
    std::vector<double> shares(results.samples.size());
    std::ranges::transform(results.samples, shares.begin(), &Sample::no_credit_share);
    return {{"gini", rounded(results.samples.back().wealth_gini)},
            {"no_credit_share", rounded(shares.back())},
            {"mean_no_credit_share", rounded(mean_of(shares))}};
}

void add_costs(Summary& summary, Scenario const& scenario, Results const& results) {
    auto const& totals = results.totals;
    auto const gibibytes = static_cast<double>(totals.delivered_bytes) / gibibyte;
    auto const seconds = seconds_in(results.length);
    auto const setups = totals.purchase_setups + totals.collateral_setups;
    std::int64_t paid_twice = 0;
    for (auto const& peer : results.peers) {
        paid_twice += peer.paid_twice_bytes;
    }
    summary["payment"] = {{"purchases", totals.purchases},
                          {"paid_twice_mib", rounded(in_mebibytes(paid_twice))},
                          {"barters", totals.barters},
                          {"setups", setups},
                          {"collateral_setups", totals.collateral_setups},
                          {"coins", totals.coins},
                          {"setups_per_gib", rounded(ratio(setups, gibibytes))},
                          {"peer_overhead", rounded(ratio(totals.payment_bytes, totals.delivered_bytes))},
                          {"server_overhead", rounded(ratio(totals.server_bytes, totals.delivered_bytes))},
                          {"cpu_s_per_gib", rounded(ratio(totals.member_cpu_ms / 1000, gibibytes))}};
    auto const cores = static_cast<double>(scenario.community.bank_cores);
    summary["bank"] = {{"requests", totals.bank_requests},
                       {"withdrawals", totals.withdrawals},
                       {"requests_per_s", rounded(ratio(totals.bank_requests, seconds))},
                       {"cpu_s_per_gib", rounded(ratio(totals.bank_cpu_ms / 1000, gibibytes))},
                       {"utilisation", rounded(ratio(totals.bank_cpu_ms / 1000, seconds * cores))}};
    summary["arbiter"] = {{"feed_reads", totals.arbiter_feed_reads}, {"dispute_requests", totals.dispute_requests}};
}

Summary money_figures(MoneyAudit const& money) {
    return {{"conserved", money.check().has_value()},
            {"granted", count(money.granted)},
            {"balances", count(money.balances)},
            {"outstanding", count(money.outstanding)},
            {"held", count(money.held)},
            {"stranded", count(money.stranded)},
            {"on_hold_share", rounded(ratio(count(money.on_hold), count(money.granted)))},
            {"deposits", money.deposits},
            {"double_spends", money.double_spends},
            {"claims", money.claims}};
}

Summary guess_figures(Guesses const& guesses) {
    Summary figures{{"coins", guesses.coins}};
    for (auto const& [guesser, share] : guesses.rates) {
        figures[std::string(guesser)] = rounded(share);
    }
    return figures;
}

Summary tracing_figures(Tracing const& tracing) {
    return {{"before", guess_figures(tracing.before_rotation)}, {"after", guess_figures(tracing.afterwards)}};
}

} // namespace

double gain_of(Scenario const& scenario, PeerResult const& peer) {
    auto const earned = scenario.is_paid() ? peer.credit - scenario.classes[peer.peer_class].credit : Credits{};
    return static_cast<double>(count(earned)) +
           static_cast<double>(peer.received_bytes - peer.given_bytes) * count(Price::standard) / gibibyte;
}

std::string format_figure(std::optional<double> value) {
    return !value ? "-" : std::abs(*value) >= 1000 ? fmt::format("{:.0f}", *value) : fmt::format("{:.4g}", *value);
}

Summary rounded(std::optional<double> value) {
    return value ? Summary(std::stod(fmt::format("{:.6g}", *value))) : Summary();
}

Summary summary_heading(Scenario const& scenario) {
    Summary summary{{"format", summary_format},
                    {"version", QUID_VERSION},
                    {"scenario", scenario.name},
                    {"fingerprint", scenario.fingerprint},
                    {"set", Summary::object()}};
    for (auto const& change : scenario.overrides) {
        summary["set"][change.key] = change.value;
    }
    return summary;
}

Summary summarise(Scenario const& scenario, Results const& results) {
    auto summary = summary_heading(scenario);
    summary["regime"] = scenario.regime_name();
    summary["mode"] = results.is_live ? "live" : "virtual";
    summary["seed"] = results.seed;
    summary["length_s"] = seconds_in(results.length);
    summary["downloads"] = download_figures(results, [](DownloadResult const&) { return true; });
    summary["orphaned"] = download_figures(results, [](DownloadResult const& download) { return download.orphaned; });
    for (std::size_t index = 0; index < scenario.classes.size(); ++index) {
        summary["class"][scenario.classes[index].name] = class_figures(scenario, results, index);
    }
    for (std::size_t group = 0; group < scenario.torrents.size(); ++group) {
        summary["torrent"][scenario.torrents[group].name] = torrent_figures(results, group);
    }
    std::int64_t bought = 0;
    std::int64_t bartered = 0;
    for (auto const& peer : results.peers) {
        bought += peer.bought_bytes;
        bartered += peer.bartered_bytes;
    }
    summary["swarm"] = {
        {"delivered_mib", rounded(in_mebibytes(results.totals.delivered_bytes))},
        {"bartered_share", rounded(ratio(bartered, bought + bartered))},
        {"upload_utilisation", rounded(ratio(results.totals.uploaded_bytes, results.totals.upload_capacity_bytes))},
        {"fairness", rounded(fairness_of(results))},
        {"faults", results.totals.faults},
        {"bans", results.is_live && !results.money ? Summary() : Summary(results.totals.bans)}};
    if (results.money) {
        summary["wealth"] = wealth_figures(results);
        if (!results.is_live) {
            add_costs(summary, scenario, results);
        }
        summary["money"] = money_figures(*results.money);
    }
    if (results.curiosity) {
        summary["traced"] = tracing_figures(results.curiosity->current);
        summary["traced_first_release"] = tracing_figures(results.curiosity->first_release);
    }
    return summary;
}

} // namespace quid::sim
