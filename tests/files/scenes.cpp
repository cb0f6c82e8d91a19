#include "scenes.hpp"

#include <fstream>
#include <random>

namespace quid::test {

std::string noise(int seed, std::size_t size) {
    std::mt19937 generator(seed);
    std::string bytes(size, '\0');
    std::ranges::generate(bytes, [&] { return static_cast<char>(1 + generator() % 255); });
    return bytes;
}

void overwrite(Path const& file, std::size_t offset, std::string_view bytes) {
    std::fstream stream(file, std::ios::in | std::ios::out | std::ios::binary);
    stream.exceptions(std::ios::failbit | std::ios::badbit);
    stream.seekp(static_cast<std::streamoff>(offset)) << bytes << std::flush;
}

std::vector<std::string> files_in(Path const& folder) {
    std::vector<std::string> paths;
    for (auto const& [path, digest] : contents_of(folder)) {
        paths.push_back(path);
    }
    return paths;
}

void require_refusal(Outcome const& outcome, std::string const& reason) {
    REQUIRE_THAT(outcome.err, Contains(reason));
    REQUIRE(outcome.status == 1);
}

CommandLine with_faults(std::string const& variable, Path const& file) {
    return {"env", "LD_PRELOAD=" QUID_FAULTS, "ASAN_OPTIONS=verify_asan_link_order=0", variable + '=' + file.string()};
}

Path Pair::offer(std::map<std::string, std::string> const& files, CommandLine options) {
    auto const folder = seeder / std::to_string(++offers);
    for (auto const& [path, contents] : files) {
        write_text(folder / path, contents);
    }
    options.insert(options.end(), {"--piece-size", "16K"});
    return seeder.create(folder / *Path(files.begin()->first).begin(), options);
}

void Pair::fetch(Path const& torrent, CommandLine const& options) const {
    CommandLine command{"add", torrent, "--peer", seeder.peer()};
    command.insert(command.end(), options.begin(), options.end());
    user.quid(command);
}

} // namespace quid::test
