// libFuzzer's way in. QUID_FUZZ_TARGET names the target, and the last argument is its corpus folder.
#include "quid/base/files.hpp"
#include "quid/tests/fuzz/targets/targets.hpp"

#include <cstdlib>

namespace {

quid::test::FuzzTarget& chosen_target() {
    static quid::test::FuzzTarget target;
    return target;
}

} // namespace

extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments) {
    auto const targets = quid::test::fuzz_targets();
    auto const* const name = std::getenv("QUID_FUZZ_TARGET");
    if (name == nullptr || !targets.contains(name)) {
        for (auto const& [known, make] : targets) {
            fmt::print("{}\n", known);
        }
        std::exit(name == nullptr ? 0 : 2);
    }
    chosen_target() = targets.at(name)();
    if (std::filesystem::path const corpus = (*arguments)[*count - 1]; is_directory(corpus)) {
        int number = 0;
        for (auto const& sample : chosen_target().samples) {
            quid::or_throw(quid::write_file(corpus / fmt::format("sample-{}", ++number), sample, quid::Readers::owner));
        }
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const* data, std::size_t size) {
    chosen_target().run({data, size});
    return 0;
}
