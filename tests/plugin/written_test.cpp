#include "quid/p2p/plugin/written.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/support/catch.hpp"
#include "quid/tests/support/process.hpp"
#include "quid/tests/support/temp_folder.hpp"

#include <libtorrent/alert_types.hpp>
#include <libtorrent/create_torrent.hpp>
#include <libtorrent/hasher.hpp>
#include <libtorrent/posix_disk_io.hpp>
#include <libtorrent/session.hpp>
#include <libtorrent/torrent_info.hpp>

#include <sys/resource.h>

#include <csignal>

namespace quid::test {
namespace {

/// While it lives, this process cannot write beyond the first `bytes` of any file.
class WriteLimit {
public:
    explicit WriteLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
        ::getrlimit(RLIMIT_FSIZE, &before_);
        rlimit const limit{bytes, before_.rlim_max};
        REQUIRE(::setrlimit(RLIMIT_FSIZE, &limit) == 0);
    }
    WriteLimit(WriteLimit const&) = delete;
    WriteLimit& operator=(WriteLimit const&) = delete;
    ~WriteLimit() {
        ::setrlimit(RLIMIT_FSIZE, &before_);
        std::signal(SIGXFSZ, handler_);
    }

private:
    rlimit before_{};
    sighandler_t handler_;
};

lt::session_params session_without_network() {
    lt::session_params params;
    params.settings.set_str(lt::settings_pack::listen_interfaces, "");
    for (auto const service : {lt::settings_pack::enable_dht, lt::settings_pack::enable_lsd,
                               lt::settings_pack::enable_upnp, lt::settings_pack::enable_natpmp}) {
        params.settings.set_bool(service, false);
    }
    params.settings.set_int(lt::settings_pack::alert_mask, lt::alert_category::piece_progress);
    params.disk_io_constructor = lt::posix_disk_io_constructor;
    return params;
}

std::shared_ptr<lt::torrent_info> torrent_that_repeats(std::string const& piece, int pieces) {
    lt::file_storage files;
    files.add_file("film", std::ssize(piece) * pieces);
    lt::create_torrent torrent(files, static_cast<int>(piece.size()), lt::create_torrent::v1_only);
    for (auto const index : files.piece_range()) {
        torrent.set_hash(index, lt::hasher(piece).final());
    }
    std::vector<char> encoded;
    lt::bencode(std::back_inserter(encoded), torrent.generate());
    return std::make_shared<lt::torrent_info>(encoded, lt::from_span);
}

bool has_passed(lt::session& session, lt::piece_index_t piece) {
    std::vector<lt::alert*> alerts;
    session.pop_alerts(&alerts);
    return std::ranges::any_of(alerts, [&](lt::alert const* alert) {
        auto const* const passed = lt::alert_cast<lt::piece_finished_alert>(alert);
        return passed != nullptr && passed->piece_index == piece;
    });
}

TEST_CASE("a piece whose hash is right and whose write failed does not count as written") {
    constexpr int pieces = 4096;
    std::string const zeros(16 << 10, '\0');
    TempFolder const folder;
    lt::session session(session_without_network());
    lt::add_torrent_params params;
    params.ti = torrent_that_repeats(zeros, pieces);
    params.save_path = folder.path().string();
    params.flags = {};
    auto const torrent = session.add_torrent(params);
    REQUIRE(eventually([&] { return torrent.status().state == lt::torrent_status::downloading; }));

    // A hole in the file reads as zeros, so the hash is right whether or not the write succeeds.
    auto const size = zeros.size() * pieces;
    std::filesystem::resize_file(write_text(folder / "film", ""), size);
    WriteLimit const limit(size / 2);
    lt::piece_index_t const within(0);
    lt::piece_index_t const beyond(pieces - 1);
    CHECK_FALSE(p2p::is_in_files(torrent, within));
    for (auto const piece : {within, beyond}) {
        torrent.add_piece(piece, zeros.data());
        REQUIRE(eventually([&] { return has_passed(session, piece); }));
    }
    CHECK(torrent.status().pieces[beyond]);
    CHECK(torrent.have_piece(beyond) == (LIBTORRENT_VERSION_NUM >= 20011));
    CHECK_FALSE(p2p::is_in_files(torrent, beyond));
    CHECK(p2p::is_in_files(torrent, within));
}

} // namespace
} // namespace quid::test
