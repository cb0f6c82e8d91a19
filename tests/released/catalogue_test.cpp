#include "vectors.hpp"

#include "quid/daemon/catalogue/server/keeper.hpp"

namespace quid::test {

TEST_CASE("A catalogue's hashes and signatures keep their known answers") {
    catalogue::Removal const removal{counting_from<TorrentId>(1)};
    catalogue::Head const head{{7, counting_from<Digest>(2)}, 9, counting_from<Digest>(3)};
    check_known("catalogue record digest", catalogue::record_digest(encode(catalogue::Record(removal))));
    check_known("community profile digest", digest_of(catalogue::Profile{"Film club", "club@example.org"}));
    check_known("catalogue head signature", sign(counting_from<SigningKey>(4), head).signature);
    check_known("catalogue mark", catalogue::server::mark_of(counting_from<Pseudonym>(5), removal.torrent));
}

} // namespace quid::test
