#include "quid/daemon/cli/measures.hpp"

#include "quid/daemon/cli/terminal.hpp"

#include <fmt/chrono.h>

namespace quid::cli {
namespace {

char const* label_of_measure(api::MeasureKind kind) {
    switch (kind) {
    case api::MeasureKind::invites:
        return "Invites";
    case api::MeasureKind::single:
        return "Grants to one account";
    case api::MeasureKind::many:
        return "Grants to several or all";
    case api::MeasureKind::allowance:
        return "The allowance";
    case api::MeasureKind::recovered:
        return "Grants brought back after a gap";
    case api::MeasureKind::unknown:
        break;
    }
    return "Something that a newer Quid knows";
}

} // namespace

void print_measures(std::vector<api::LedgerMeasure> const& measures) {
    if (measures.empty()) {
        return;
    }
    Table table({"Granted by", ">Credits", ">Payments", "Latest"});
    for (auto const& measure : measures) {
        table.add({label_of_measure(measure.kind), std::to_string(measure.credit), std::to_string(measure.count),
                   fmt::format("{:%F %R}", fmt::localtime(measure.last))});
    }
    print_line("");
    table.print();
}

} // namespace quid::cli
