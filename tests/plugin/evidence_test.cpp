// The pieces that a seller shows the arbiter.
#include "quid/p2p/plugin/piece_facts.hpp"
#include "quid/p2p/plugin/spool_warehouse.hpp"
#include "quid/p2p/plugin/torrent_extension.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/support/catch.hpp"
#include "quid/tests/support/process.hpp"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/io_context.hpp>
#include <libtorrent/create_torrent.hpp>
#include <libtorrent/session.hpp>
#include <libtorrent/torrent_info.hpp>

namespace quid::test {
namespace {

constexpr int only_piece_bytes = 16 << 10;

lt::settings_pack offline_settings() {
    using Pack = lt::settings_pack;
    Pack settings;
    settings.set_str(Pack::listen_interfaces, "");
    settings.set_str(Pack::dht_bootstrap_nodes, "");
    for (auto const feature : {Pack::enable_dht, Pack::enable_lsd, Pack::enable_upnp, Pack::enable_natpmp}) {
        settings.set_bool(feature, false);
    }
    return settings;
}

lt::add_torrent_params seed_of_one_piece(std::filesystem::path const& file) {
    lt::file_storage files;
    files.add_file(file.filename().string(), only_piece_bytes);
    lt::create_torrent maker(files, only_piece_bytes, lt::create_torrent::v1_only);
    lt::add_torrent_params params;
    params.save_path = file.parent_path().string();
    lt::set_piece_hashes(maker, params.save_path);
    std::vector<char> encoded;
    lt::bencode(std::back_inserter(encoded), maker.generate());
    params.ti = std::make_shared<lt::torrent_info>(encoded, lt::from_span);
    params.flags = lt::torrent_flags::seed_mode;
    return params;
}

/// Gives whatever it was told to hold, and has just found that right.
struct HeldPiece final : p2p::PieceFiles {
    explicit HeldPiece(std::string held) : bytes(std::move(held)) { fresh.note(p2p::running_clock(), 0); }

    p2p::FreshHashes& fresh_hashes() override { return fresh; }
    void read(PieceIndex /*piece*/, MutableByteView buffer, std::function<void()> use,
              std::function<void()> done) override {
        std::ranges::copy(as_bytes(bytes), buffer.begin());
        use();
        done();
    }
    void add(lt::torrent_handle const& /*torrent*/, Checked /*piece*/) override { FAIL("a seed writes nothing"); }

    std::string bytes;
    p2p::FreshHashes fresh;
};

TEST_CASE("a piece is hashed before the arbiter is shown it, however fresh its last hash is") {
    TempFolder const folder;
    auto const film = write_noise(folder / "film", only_piece_bytes);
    lt::session session(offline_settings());
    auto const handle = session.add_torrent(seed_of_one_piece(film));
    REQUIRE(eventually([&] { return handle.have_piece(lt::piece_index_t(0)); }));

    boost::asio::io_context context;
    auto const keeps_running = make_work_guard(context);
    auto const thread =
        std::make_shared<p2p::TradingThread>(context, folder / "spool", [](Gravity, std::string const&) {});
    auto const torrent = std::make_shared<p2p::TorrentExtension>(thread, handle, TorrentId(), p2p::TorrentTerms());
    torrent->on_files_checked();
    context.poll();
    bool const has_rotted = GENERATE(false, true);
    auto const files = std::make_shared<HeldPiece>(read_text(film));
    files->bytes[0] = static_cast<char>(has_rotted ? ~files->bytes[0] : files->bytes[0]);
    REQUIRE(files->fresh.vouches_for(p2p::running_clock(), 0));
    torrent->reader().use(files);

    p2p::SpoolWarehouse warehouse(*thread, [&](TorrentId const&) { return torrent.get(); });
    Manifest const lot{p2p::describe_pieces(*handle.torrent_file(), {}, {PieceIndex{0}}), {Digest()}};
    std::optional<Result<PieceEvidence>> shown;
    warehouse.testify({}, lot, {}, 0, [&](Instant, Result<PieceEvidence> evidence) { shown = std::move(evidence); });
    CHECK(eventually([&] { return context.poll(), shown.has_value(); }));
    thread->workers.stop();
    CHECK(shown.value().has_value() == !has_rotted);
    CHECK(torrent->damage().pieces.size() == (has_rotted ? 1 : 0));
}

} // namespace
} // namespace quid::test
