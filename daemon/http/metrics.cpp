#include "quid/daemon/http/metrics.hpp"

#include <fmt/core.h>

namespace quid::http {
namespace {

std::string metric_heading(std::string_view name, std::string_view help) {
    return fmt::format("# HELP quid_{0} {1}\n# TYPE quid_{0} {2}\n", name, help,
                       name.ends_with("_total") ? "counter" : "gauge");
}

} // namespace

std::string metric(std::string_view name, std::string_view help, std::int64_t value) {
    return metric_heading(name, help) + fmt::format("quid_{} {}\n", name, value);
}

std::string metric(std::string_view name, std::string_view help, std::string_view label,
                   std::map<std::string_view, std::int64_t> const& values) {
    auto text = metric_heading(name, help);
    for (auto const& [key, value] : values) {
        text += fmt::format("quid_{}{{{}=\"{}\"}} {}\n", name, label, key, value);
    }
    return text;
}

Response metrics_page(std::string metrics) {
    return {200, {{"Content-Type", "text/plain; version=0.0.4; charset=utf-8"}}, std::move(metrics)};
}

} // namespace quid::http
