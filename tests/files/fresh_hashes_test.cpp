// Which pieces a seller may send without hashing them again.
#include "quid/daemon/node/files/access.hpp"
#include "quid/daemon/node/files/survey.hpp"
#include "quid/p2p/plugin/running_clock.hpp"

#include "scenes.hpp"

#include <libtorrent/torrent_info.hpp>

#include <thread>

namespace quid::test {
namespace {

using namespace std::chrono_literals;
using Depth = node::SurveyOrder::Depth;
using Flags = std::vector<bool>;

/// A torrent of two files with two pieces each.
struct Album {
    Album() {
        write_text(folder / "album/a", noise(1, 2 * piece));
        write_text(folder / "album/b", noise(2, 2 * piece));
        auto const torrent = maker.create(folder / "album", {"--v2", "--piece-size", std::to_string(piece)});
        layout = {folder, std::make_shared<lt::torrent_info>(torrent.string())};
    }

    void survey(Depth depth, Instant hashing_began = {}) {
        node::SurveyOrder order{.layout = layout,
                                .mount_point = "/",
                                .wanted = Flags(layout.part_file(), true),
                                .depth = depth,
                                .may_check = true,
                                .hashing_began = hashing_began};
        order.resume_data.have_pieces.resize(4, !owner->holdings().empty());
        std::atomic<double> progress = 0;
        auto const found = node::survey_files(order, *owner, progress, {});
        REQUIRE(found.pieces == Flags(4, true));
        owner->reset(found.holdings);
        access.emplace(node::FileAccess::Parts{layout,
                                               owner,
                                               {&drives.emplace_back(), node::Drive::make_queue()},
                                               found.folder,
                                               *found.part_index,
                                               order.wanted,
                                               [](auto const&) {},
                                               found.fresh_hashes});
    }

    /// Reads each piece as a sale does, and says which need no hashing.
    Flags fresh() {
        Flags flags;
        std::vector<char> buffer(piece);
        for (int index = 0; index < 4; ++index) {
            REQUIRE_FALSE(access->read(index, 0, buffer));
            flags.push_back(access->fresh_hashes()->vouches_for(p2p::running_clock(), index));
        }
        return flags;
    }

    void edit_and_keep_date(std::string const& name) const {
        auto const file = folder / "album" / name;
        auto const date = last_write_time(file);
        std::this_thread::sleep_for(20ms); // a file system's dates are coarse
        overwrite(file, 5, std::string(1, '\0'));
        last_write_time(file, date);
    }

    Daemon maker;
    Path folder = maker / "data";
    node::Layout layout;
    node::FileRegister all;
    std::shared_ptr<node::FileOwner> owner =
        std::make_shared<node::FileOwner>(1, node::Holdings(), all, [](auto const&) { return true; });
    std::list<node::Drive> drives;
    std::optional<node::FileAccess> access;
};

TEST_CASE("a check spares the hashing of a file until it is touched, and a mere look does not") {
    Album album;
    album.survey(Depth::all_files);
    CHECK(album.fresh() == Flags{true, true, true, true});
    album.edit_and_keep_date("b");
    CHECK(album.fresh() == Flags{true, true, false, false});
    album.survey(Depth::changed_files);
    CHECK(album.fresh() == Flags{false, false, false, false});
}

TEST_CASE("no hash outlasts the writing of its file, which hides another program's edit") {
    Album album;
    album.survey(Depth::all_files);
    auto const file = album.folder / "album/b";
    auto const date = last_write_time(file);
    overwrite(file, piece, std::string(piece, '\0')); // a gap for us to fill
    last_write_time(file, date);
    REQUIRE_FALSE(album.access->write(3, 0, noise(2, 2 * piece).substr(piece)));
    std::this_thread::sleep_for(20ms);
    album.access->fresh_hashes()->note(p2p::running_clock(), 2);
    REQUIRE(album.access->fresh_hashes()->vouches_for(p2p::running_clock(), 2));
    album.edit_and_keep_date("b");
    album.access->rest();
    CHECK(album.fresh() == Flags{true, true, false, false});
}

TEST_CASE("making a torrent spares the hashing of the files that were not touched since it began") {
    Album album;
    auto const began = wall_clock();
    album.edit_and_keep_date("a");
    album.survey(Depth::none, began);
    CHECK(album.fresh() == Flags{false, false, true, true});
}

} // namespace
} // namespace quid::test
