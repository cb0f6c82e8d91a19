#include "quid/daemon/catalogue/messages.hpp"

#include "quid/daemon/catalogue/plain_text.hpp"

namespace quid::catalogue {

Result<> Listing::check() const {
    // So that its cost fits 64 bits at any price.
    constexpr std::int64_t largest = std::int64_t{1} << 50;
    if (size <= 0 || size > largest) {
        return fail("no torrent has {} bytes", size);
    }
    if (!has_v1 && (!v2_hash || !std::equal(torrent.bytes.begin(), torrent.bytes.end(), v2_hash->bytes.begin()))) {
        return fail("the hashes do not belong to one torrent");
    }
    QUID_CHECK(check_line("the name", name, longest_name));
    for (auto const& tag : tags) {
        QUID_CHECK(check_line("a tag", tag, longest_tag));
    }
    return check_lines("the description", description, longest_description);
}

} // namespace quid::catalogue
