#include "judge.hpp"
#include "maker.hpp"

#include "quid/base/files.hpp"

#include <set>

namespace quid::test {
namespace {

std::filesystem::path vector_file(std::string const& name) {
    return std::filesystem::path(QUID_VECTORS) / (name + ".json");
}

Json read_json(std::string const& name) {
    return Json::parse(must(read_file(vector_file(name), 1 << 20)));
}

} // namespace

TEST_CASE("Quid comes to the recorded verdict on every published vector") {
    using Steps = std::set<std::string>;
    auto const charter = read_charter(read_json("community"));
    std::map<std::string, Steps> const steps{{"coins", {"none", "encoding", "terms", "proof", "unrevoked", "opening"}},
                                             {"passes", {"none", "encoding", "key", "proof"}},
                                             {"contracts", {"none", "encoding", "escrows", "offer", "agreement"}}};
    for (auto const& [kind, expected] : steps) {
        Steps failed;
        for (auto vector : read_json(kind)) {
            INFO(kind << ": " << vector.at("reason"));
            auto const found = judge(charter, kind, vector.at("input"));
            vector.erase("reason");
            vector.erase("input");
            CHECK(found.dump() == vector.dump());
            failed.insert(found.value("fails", "none"));
        }
        CHECK(failed == expected);
    }
}

TEST_CASE("Make the vectors anew", "[.make]") {
    Maker const maker;
    Json const files{{"community", maker.published},
                     {"coins", coin_vectors(maker)},
                     {"passes", pass_vectors(maker)},
                     {"contracts", contract_vectors(maker)}};
    for (auto const& file : files.items()) {
        must(write_file(vector_file(file.key()), as_bytes(file.value().dump(2) + '\n'), Readers::everyone));
    }
}

} // namespace quid::test
