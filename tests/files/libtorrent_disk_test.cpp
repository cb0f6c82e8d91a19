#include "quid/daemon/node/files/libtorrent_disk.hpp"
#include "quid/tests/support/catch.hpp"

#include <libtorrent/disk_interface.hpp>
#include <libtorrent/file_storage.hpp>
#include <libtorrent/peer_request.hpp>

namespace quid::test {

TEST_CASE("A write to a torrent that was removed ends as cancelled, which is no fault of the disk") {
    lt::io_context network;
    node::LibtorrentDisk disk;
    auto const backend = disk.construct(network);
    lt::file_storage const files;
    std::string const folder = "unused";
    lt::aux::vector<lt::download_priority_t, lt::file_index_t> const priorities;
    auto storage = backend->new_torrent({files, nullptr, folder, lt::storage_mode_sparse, priorities, {}}, nullptr);
    lt::storage_index_t const index = storage;
    storage.reset();

    lt::error_code outcome;
    bool const must_hold_back = backend->async_write(index, {lt::piece_index_t(0), 0, 4}, "paid", nullptr,
                                                     [&](lt::storage_error const& error) { outcome = error.ec; });
    CHECK_FALSE(must_hold_back);
    network.poll();
    CHECK(outcome == boost::asio::error::operation_aborted);
}

} // namespace quid::test
