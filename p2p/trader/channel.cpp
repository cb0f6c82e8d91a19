#include "quid/p2p/trader/channel.hpp"

namespace quid::p2p {
namespace {

enum class FrameKind : std::uint8_t { hello, sealed, chunk };

/// The format's version, the order's id and the flag.
constexpr std::size_t encoded_lot_id_bytes = 6;

Bytes framed(FrameKind kind, Bytes body) {
    body.insert(body.begin(), static_cast<std::uint8_t>(kind));
    return body;
}

Digest community_tag_for(AgreementKey const& key, CommunityId const& community) {
    return hash_of("quid greeting", community, key);
}

} // namespace

Greeting Greeting::from(AgreementSecret const& secret, CommunityId const& community) {
    auto const key = agreement_key(secret);
    return {key, community_tag_for(key, community)};
}

bool Greeting::is_for(CommunityId const& community) const {
    return community_tag == community_tag_for(key, community);
}

Result<Frame> parse_frame(ByteView frame) {
    if (frame.empty()) {
        return fail("an empty frame");
    }
    auto const body = frame.subspan(1);
    switch (static_cast<FrameKind>(frame.front())) {
    case FrameKind::hello:
        return decode<Hello>(body);
    case FrameKind::sealed:
        return SealedMessage{body};
    case FrameKind::chunk:
        if (body.size() <= encoded_lot_id_bytes) {
            return fail("an empty chunk");
        }
        QUID_TRY(lot, decode<LotId>(body.first(encoded_lot_id_bytes)));
        return Chunk{lot, body.subspan(encoded_lot_id_bytes)};
    }
    return fail_as_incompatible("an unknown kind of frame");
}

bool is_hello(ByteView frame) {
    return !frame.empty() && frame.front() == static_cast<std::uint8_t>(FrameKind::hello);
}

Bytes hello_frame(Hello const& hello) {
    return framed(FrameKind::hello, encode(hello));
}

Bytes chunk_header(LotId lot) {
    return framed(FrameKind::chunk, encode(lot));
}

Result<Channel> Channel::establish(AgreementSecret const& ours, AgreementKey const& theirs,
                                   CommunityId const& community) {
    auto const own_key = agreement_key(ours);
    if (own_key == theirs) {
        return fail("it greeted us with our own key");
    }
    QUID_TRY(shared, agree(ours, theirs));
    Channel channel;
    channel.is_first_ = own_key < theirs;
    channel.session_ =
        hash_of<SessionId>("quid session", community, std::min(own_key, theirs), std::max(own_key, theirs));
    channel.sending_key_ = derive<SealingKey>(shared, "quid channel", channel.session_, own_key);
    channel.receiving_key_ = derive<SealingKey>(shared, "quid channel", channel.session_, theirs);
    return channel;
}

Bytes Channel::frame(Message const& message) {
    return framed(FrameKind::sealed, seal_other(message));
}

Result<Message> Channel::open(SealedMessage const& message) {
    return open_other<Message>(message.sealed);
}

} // namespace quid::p2p
