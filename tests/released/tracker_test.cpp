#include "vectors.hpp"

#include "quid/daemon/guests/envelope.hpp"
#include "quid/daemon/tracker/description.hpp"
#include "quid/daemon/tracker/swarm.hpp"

namespace quid::test {

TEST_CASE("A tracker's hashes and its description keep their known answers") {
    community::Server const server{"https://tracker.example.org:7452", counting_from<community::TlsPin>(1)};
    check_known("swarm tag", tracker::swarm_tag(counting_from<CommunityId>(2), counting_from<TorrentId>(3)));
    check_known("guest pass context", guests::pass_context(server.pin, counting_from<guests::Token>(4)));

    auto const text = tracker::describe(server);
    check_known("tracker description", as_bytes(text));
    CHECK(must(tracker::parse_description("\xEF\xBB\xBF\"" + text + "\"\r\n")) == server);
    require_refused(tracker::parse_description(text.substr(0, text.size() - 3)), "damaged");
}

} // namespace quid::test
