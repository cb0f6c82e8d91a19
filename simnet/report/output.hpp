#pragma once

#include "quid/simnet/report/page.hpp"
#include "quid/simnet/report/summary.hpp"

namespace quid::sim {

/// Writes the CSV files, the report, the scenario and, last of all, summary.json. Makes the folder if it is missing.
[[nodiscard]] Result<> write_run(Scenario const& scenario, Results const& results, std::filesystem::path const& folder);
/// The main figures of each class.
[[nodiscard]] TextTable class_table(Summary const& summary);
/// How often each guesser of a curious bank was right. The run must have had one.
[[nodiscard]] TextTable tracing_table(Summary const& summary);
[[nodiscard]] Page run_report(Scenario const& scenario, Results const& results, Summary const& summary);

/// Also tells early whether results could be written there.
[[nodiscard]] Result<> make_output_folder(std::filesystem::path const& folder);
[[nodiscard]] Result<> write_output(std::filesystem::path const& file, std::string_view text);
/// As report.html, and its plots in figures/.
[[nodiscard]] Result<> write_report(Page const& page, std::filesystem::path const& folder);
/// As resolved.toml, with `more` at its end, and copies of its traces.
[[nodiscard]] Result<> write_resolved(Scenario const& scenario, std::filesystem::path const& folder,
                                      std::string_view more = {});
[[nodiscard]] Result<> write_summary(Summary const& summary, std::filesystem::path const& folder);
/// Text that a spreadsheet would run as a formula gets a ' in front.
[[nodiscard]] std::string csv_cell(std::string_view text);

/// What happened between two samples.
struct Interval {
    Interval(Scenario const& scenario, Sample const& before, Sample const& after);

    double upload_utilisation;
    double delivered_mib_per_s;
    double peer_overhead;
    double server_overhead;
    double bank_requests_per_s;
    double bank_utilisation;
    double feed_reads_per_s;
    double dispute_requests_per_s;
};

} // namespace quid::sim
