#pragma once

#include "quid/cashlib/community/server.hpp"

#include <map>

namespace quid::wallet {

/// Whether a request names the account. The two kinds should never share a connection.
enum class Asker : std::uint8_t { anyone, account };

/// How far a wallet has read what the bank publishes.
struct Bookmarks {
    std::uint32_t parameters_version = 0;
    std::uint64_t revocations = 0;
    std::uint64_t serials = 0;

    static auto fields(auto& self) { return std::tie(self.parameters_version, self.revocations, self.serials); }
};

/// Replies of the bank, by the requests that they answer.
using Answers = std::map<Bytes, Bytes>;

/// How a wallet reaches its servers. Calls block, but not for ever; any error counts as "may or may not have arrived".
class Link {
public:
    virtual ~Link() = default;

    /// Carries a request to `Bank::answer`. Only a request for the parameters may come without a pin: it holds no
    /// secret, and the root key signs its reply.
    [[nodiscard]] virtual Result<Bytes> ask_bank(std::string const& url, std::optional<community::TlsPin> const& pin,
                                                 ByteView request, Asker asker) = 0;
    /// A link may fetch together what the wallet is about to ask for, with no name, to read on from there.
    [[nodiscard]] virtual Result<Answers> read_ahead(community::Server const& /*bank*/, Bookmarks const& /*from*/) {
        return Answers();
    }
    /// Carries an encoded FeedRequest to the arbiter, and an encoded FeedPage back.
    [[nodiscard]] virtual Result<Bytes> read_arbiter_feed(community::Server const& arbiter, ByteView request) = 0;
};

} // namespace quid::wallet
