#include "vectors.hpp"

#include "quid/base/text.hpp"
#include "quid/tests/harness/sample_data.hpp"

#include <set>

namespace quid::test {
namespace {

/// Every string in the libraries that begins with "quid ".
std::set<std::string> labels_in_source() {
    std::set<std::string> labels;
    for (auto const& source : sources_in({"core", "p2p", "daemon/admission", "daemon/catalogue", "daemon/node/metadata",
                                          "daemon/services", "daemon/http", "daemon/guests", "daemon/tracker"})) {
        for (auto at = source.find("\"quid "); at != std::string::npos; at = source.find("\"quid ", at + 1)) {
            labels.insert(source.substr(at + 1, source.find('"', at + 1) - at - 1));
        }
    }
    return labels;
}

} // namespace

TEST_CASE("Every label in the source has a vector that depends on it") {
    auto labels_without_a_vector = labels_in_source();
    for (auto const& line : split(read_text(QUID_SOURCE "/tests/released/labels.txt"), '\n')) {
        if (line.empty() || line.starts_with('#')) {
            continue;
        }
        INFO(line);
        auto const columns = split(line, '|');
        CHECK(labels_without_a_vector.erase(std::string(trim(columns.at(0)))) == 1);
        auto const vector = std::string(trim(columns.at(1)));
        CHECK((vector == "(memory only)" || vector == "(folders)" || has_vector(vector)));
    }
    CAPTURE(labels_without_a_vector);
    CHECK(labels_without_a_vector.empty());
}

} // namespace quid::test
