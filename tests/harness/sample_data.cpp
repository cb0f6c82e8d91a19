#include "quid/tests/harness/sample_data.hpp"

#include "quid/tests/support/process.hpp"

#include "quid/base/cipher.hpp"
#include "quid/base/files.hpp"
#include "quid/base/hash.hpp"

#include <fstream>

namespace quid::test {
namespace {

std::ofstream new_sample_file(std::filesystem::path const& file) {
    create_directories(file.parent_path());
    std::ofstream out(file, std::ios::binary);
    out.exceptions(std::ios::failbit | std::ios::badbit);
    return out;
}

} // namespace

std::filesystem::path write_text(std::filesystem::path const& file, std::string_view text) {
    new_sample_file(file) << text << std::flush;
    return file;
}

std::filesystem::path write_noise(std::filesystem::path const& file, std::size_t size) {
    auto const key = hash_of<StreamKey>("sample data", file.filename().string(), size);
    auto out = new_sample_file(file);
    for (std::size_t written = 0; written < size;) {
        Bytes block(std::min<std::size_t>(size - written, 1 << 20));
        apply_stream(key, written, block, block);
        out << as_text(block) << std::flush;
        written += block.size();
    }
    return file;
}

std::filesystem::path write_sample_folder(std::filesystem::path const& folder) {
    write_noise(folder / "a.bin", 600'001);
    write_noise(folder / "b.bin", 399'995);
    write_noise(folder / "empty", 0);
    write_noise(folder / "sub/c.txt", 7);
    return folder;
}

std::filesystem::path write_film(std::filesystem::path const& file, int seconds) {
    TempFolder const scratch;
    std::filesystem::create_directories(file.parent_path());
    output_of({"ffmpeg",       "-nostdin",    "-f",
               "lavfi",        "-i",          "testsrc2=size=320x240:rate=25:duration=1",
               "-c:v",         "libx264",     "-preset",
               "ultrafast",    "-b:v",        "8M",
               "-minrate",     "8M",          "-maxrate",
               "8M",           "-bufsize",    "400k",
               "-x264-params", "nal-hrd=cbr", scratch / "second.mkv"});
    output_of({"ffmpeg", "-nostdin", "-stream_loop", std::to_string(seconds - 1), "-i", scratch / "second.mkv", "-c",
               "copy", file});
    return file;
}

void play_a_frame(std::string const& link, int second) {
    auto const said =
        output_of({"mpv", "--no-config", "--load-scripts=no", "--ytdl=no", "--vo=null", "--ao=null", "--frames=1",
                   fmt::format("--start={}", second), "--term-playing-msg=shown from ${=time-pos}", "--", link});
    if (said.find(fmt::format("shown from {}.", second)) == std::string::npos) {
        throw std::runtime_error("mpv showed no frame: " + said);
    }
}

void copy_part(std::filesystem::path const& file, std::filesystem::path const& folder, std::size_t first,
               std::size_t end) {
    auto bytes = read_text(file);
    std::fill_n(bytes.begin(), first, 0);
    std::fill(bytes.begin() + static_cast<std::ptrdiff_t>(end), bytes.end(), 0);
    write_text(folder / file.filename(), bytes);
}

std::string read_text(std::filesystem::path const& file) {
    return std::string(as_text(or_throw(read_file(file, std::size_t{1} << 32))));
}

std::map<std::string, std::string> contents_of(std::filesystem::path const& path) {
    auto const digest = [](std::filesystem::path const& file) { return to_hex(sha256(as_bytes(read_text(file)))); };
    if (!is_directory(path)) {
        return {{".", digest(path)}};
    }
    std::map<std::string, std::string> contents;
    for (auto const& entry : std::filesystem::recursive_directory_iterator(path)) {
        if (entry.is_regular_file()) {
            contents[entry.path().lexically_relative(path)] = digest(entry.path());
        }
    }
    return contents;
}

} // namespace quid::test
