#include "vectors.hpp"

#include "quid/base/text.hpp"
#include "quid/tests/harness/sample_data.hpp"

#include <fstream>

namespace quid::test {
namespace {

std::vector<std::string> texts_below(std::string const& folder, std::string_view extension) {
    std::vector<std::string> texts;
    for (auto const& file : std::filesystem::recursive_directory_iterator(QUID_SOURCE "/" + folder)) {
        if (file.path().extension() == extension) {
            texts.push_back(read_text(file));
        }
    }
    return texts;
}

std::map<std::string, Bytes> read_vectors() {
    std::map<std::string, Bytes> vectors;
    for (auto const& text : texts_below("tests/released", ".vec")) {
        for (auto const& line : split(text, '\n')) {
            if (line.empty() || line.starts_with('#')) {
                continue;
            }
            auto const equals = line.rfind(" = ");
            if (!vectors.emplace(line.substr(0, equals), or_throw(from_hex(line.substr(equals + 3)))).second) {
                throw std::runtime_error("two vectors are named " + line.substr(0, equals));
            }
        }
    }
    return vectors;
}

std::map<std::string, Bytes>& all_vectors() {
    static auto vectors = read_vectors();
    return vectors;
}

} // namespace

bool has_vector(std::string const& name) {
    return all_vectors().contains(name);
}

Bytes known_bytes(std::string const& name, std::function<Bytes()> const& make) {
    if (!has_vector(name)) {
        auto const made = make();
        all_vectors()[name] = made;
        std::ofstream("new.vec", std::ios::app) << name << " = " << to_hex(made) << '\n';
        FAIL_CHECK("there is no vector \"" << name << "\": if it is new, take it from "
                                           << absolute(std::filesystem::path("new.vec")));
    }
    return all_vectors().at(name);
}

void check_known(std::string const& name, ByteView computed) {
    INFO(name);
    CHECK(to_hex(computed) == to_hex(known_bytes(name, [&] { return to_bytes(computed); })));
}

std::vector<std::string> sources_in(std::vector<std::string> const& folders) {
    std::vector<std::string> texts;
    for (auto const& folder : folders) {
        for (auto const* const extension : {".cpp", ".hpp"}) {
            std::ranges::move(texts_below(folder, extension), std::back_inserter(texts));
        }
    }
    return texts;
}

} // namespace quid::test
