// What travels inside the BitTorrent extension "quid". A frame is one byte for its kind and then its body.
#pragma once

#include "quid/cashlib/exchange/services.hpp"

namespace quid::p2p {

/// Offers a session to members of one community, without naming it to anyone else.
struct Greeting {
    AgreementKey key;
    Digest community_tag;

    [[nodiscard]] static Greeting from(AgreementSecret const& secret, CommunityId const& community);
    [[nodiscard]] bool is_for(CommunityId const& community) const;
    bool operator==(Greeting const&) const = default;
    static auto fields(auto& self) { return std::tie(self.key, self.community_tag); }
};

/// In the clear. Sent first, and again when it changes.
struct Hello {
    /// The sender gives nothing of this torrent away, or only slowly.
    bool charges = false;
    std::optional<Greeting> greeting;

    bool operator==(Hello const&) const = default;
    static auto fields(auto& self) { return std::tie(self.charges, self.greeting); }
};

struct SealedMessage {
    ByteView sealed;
};

/// The next bytes of an encrypted lot. They need no seal, since the contract's Merkle root covers them.
struct Chunk {
    LotId lot;
    ByteView ciphertext;
};

/// Its views point into the parsed bytes.
using Frame = std::variant<Hello, SealedMessage, Chunk>;

/// The error is `incompatible` for a frame of a later version.
[[nodiscard]] Result<Frame> parse_frame(ByteView frame);
[[nodiscard]] bool is_hello(ByteView frame);
[[nodiscard]] Bytes hello_frame(Hello const& hello);
/// A chunk's frame up to its ciphertext.
[[nodiscard]] Bytes chunk_header(LotId lot);

/// The keys of one session. Each direction numbers its messages, so none can be replayed, dropped or reordered.
class Channel {
public:
    [[nodiscard]] static Result<Channel> establish(AgreementSecret const& ours, AgreementKey const& theirs,
                                                   CommunityId const& community);

    [[nodiscard]] SessionId const& session() const { return session_; }
    /// True on exactly one side.
    [[nodiscard]] bool is_first() const { return is_first_; }

    [[nodiscard]] Bytes frame(Message const& message);
    /// The error is `incompatible` for a message of a later version, after which the channel goes on.
    [[nodiscard]] Result<Message> open(SealedMessage const& message);

    // The same for an extension that has messages and frames of its own.
    template <class Other>
    [[nodiscard]] Bytes seal_other(Other const& message) {
        return seal(sending_key_, sent_++, encode_secret(message));
    }
    template <class Other>
    [[nodiscard]] Result<Other> open_other(ByteView sealed) {
        QUID_TRY(plaintext, unseal(receiving_key_, received_++, sealed));
        return decode<Other>(plaintext);
    }

private:
    Channel() = default;

    SessionId session_;
    bool is_first_ = false;
    SealingKey sending_key_;
    SealingKey receiving_key_;
    std::uint64_t sent_ = 0;
    std::uint64_t received_ = 0;
};

} // namespace quid::p2p
