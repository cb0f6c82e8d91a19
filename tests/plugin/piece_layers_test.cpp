#include "quid/p2p/plugin/piece_layers.hpp"
#include "quid/tests/support/catch.hpp"

#include <libtorrent/add_torrent_params.hpp>
#include <libtorrent/file_storage.hpp>
#include <libtorrent/hasher.hpp>

namespace quid::p2p {

TEST_CASE("A piece layer is taken from resume data only with its mask, and only if it fits the root") {
    constexpr int block = 16 << 10;
    PieceLayer const layer{lt::hasher256("a", 1).final(), lt::hasher256("b", 1).final()};
    auto const root = lt::hasher256(layer[0]).update(layer[1]).final();
    lt::file_storage files;
    files.set_piece_length(block);
    files.add_file("film", std::int64_t{2} * block, {}, 0, {}, root.data());
    files.set_num_pieces(2);
    lt::file_index_t const film(0);

    lt::add_torrent_params resume_data;
    resume_data.merkle_trees.push_back(layer);
    CHECK(piece_layer_of(files, film, resume_data).empty());
    prune_to_piece_layers(files, resume_data);
    CHECK(resume_data.merkle_trees[film] == layer);

    resume_data.merkle_tree_mask.push_back({false, true, true});
    CHECK(piece_layer_of(files, film, resume_data) == layer);
    std::swap(resume_data.merkle_trees[film][0], resume_data.merkle_trees[film][1]);
    CHECK(piece_layer_of(files, film, resume_data).empty());
}

} // namespace quid::p2p
