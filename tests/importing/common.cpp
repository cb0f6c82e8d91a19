#include "common.hpp"

#include "quid/daemon/node/source.hpp"
#include "quid/tests/plain_client/plain_client.hpp"

#include <libtorrent/bencode.hpp>
#include <libtorrent/create_torrent.hpp>

namespace quid::test {

Sample make_sample(Path const& data, SampleKind kind) {
    lt::file_storage files;
    for (auto const& [name, digest] : contents_of(data)) {
        auto const inner = name == "." ? data.filename() : data.filename() / name;
        files.add_file(inner.string(), static_cast<std::int64_t>(file_size(data.parent_path() / inner)));
    }
    lt::create_torrent torrent(files, sample_piece_size,
                               kind == SampleKind::hybrid ? lt::create_flags_t()
                               : kind == SampleKind::v2   ? lt::create_torrent::v2_only
                                                          : lt::create_torrent::v1_only);
    torrent.set_priv(kind == SampleKind::of_private_tracker);
    lt::set_piece_hashes(torrent, data.parent_path().string());
    auto const file = write_text(data.parent_path().parent_path() / (data.filename().string() + ".torrent"),
                                 bencoded(torrent.generate()));
    return {file, must(node::read_source(file)).record.hashes.names().front()};
}

Path write_album(Path const& folder) {
    write_noise(folder / "a", 3 * std::size_t{sample_piece_size});
    write_noise(folder / "b", 11 * std::size_t{sample_piece_size} / 2);
    write_noise(folder / "c", 70'000);
    return folder;
}

std::string bencoded(lt::entry const& entry) {
    std::string text;
    lt::bencode(std::back_inserter(text), entry);
    return text;
}

void spoil_unseen(Path const& file, std::size_t offset) {
    auto const date = last_write_time(file);
    auto text = read_text(file);
    ++text.at(offset);
    last_write_time(write_text(file, text), date);
}

std::map<std::string, std::string> state_of(Path const& folder) {
    auto state = contents_of(folder);
    for (auto const& entry : std::filesystem::recursive_directory_iterator(folder)) {
        state[entry.path().lexically_relative(folder)] +=
            std::to_string(entry.last_write_time().time_since_epoch().count());
    }
    return state;
}

Json settled(Daemon const& daemon, Sample const& sample) {
    static Json const fields =
        split("name hasMedia state waitReason percentDone leftUntilDone downloadDir currentDir labels uploadedEver "
              "downloadedEver addedDate doneDate secondsSeeding wanted priorities trackerList uploadLimit "
              "uploadLimited seedRatioLimit seedRatioMode seedIdleLimit bandwidthPriority queuePosition ownBudget",
              ' ');
    Json torrent;
    auto const is_settled = [&] {
        torrent = daemon.call("torrent-get", {{"ids", {sample.hash}}, {"fields", fields}})["torrents"].at(0);
        return torrent["state"] != "checking" && torrent["state"] != "queued" && torrent["state"] != "moving";
    };
    REQUIRE(eventually(is_settled));
    return torrent;
}

void require_fields(Json const& torrent, Json const& expected) {
    INFO(torrent.dump());
    for (auto const& field : expected.items()) {
        INFO(field.key());
        CHECK(torrent.at(field.key()).dump() == field.value().dump());
    }
}

Json line_of(Json const& report, Sample const& sample) {
    auto const& lines = report.at("torrents");
    auto const found = std::ranges::find_if(lines, [&](Json const& line) { return line["hashString"] == sample.hash; });
    INFO(report.dump());
    REQUIRE(found != lines.end());
    return *found;
}

void finish_download(Daemon const& daemon, Sample const& sample, Path const& folder) {
    PlainClient const seeder(sample.torrent, folder);
    daemon.quid({"set", sample.hash, "--peer", fmt::format("127.0.0.1:{}", seeder.port())});
    daemon.quid({"resume", sample.hash});
    daemon.await(sample.hash, "state", "seeding");
}

} // namespace quid::test
