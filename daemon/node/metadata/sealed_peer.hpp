#pragma once

#include "quid/daemon/node/metadata/held_metadata.hpp"
#include "quid/daemon/node/metadata/messages.hpp"
#include "quid/p2p/plugin/wire.hpp"

namespace quid::node {

/// Fetches metadata from one peer, and serves it, for a pass. A stranger can pass frames between two members, so a
/// valid pass says nothing of who reads the connection. The metadata therefore travels under keys that the pass is
/// bound to.
class SealedMetadataPeer final : public lt::peer_plugin, public std::enable_shared_from_this<SealedMetadataPeer> {
public:
    SealedMetadataPeer(std::shared_ptr<HeldMetadata> metadata, lt::peer_connection_handle const& connection);

    void add_handshake(lt::entry& handshake) override;
    bool on_extension_handshake(lt::bdecode_node const& handshake) override;
    bool on_extended(int length, int id, lt::span<char const> body) override;
    void tick() override;
    void on_disconnect(lt::error_code const& reason) override;

private:
    /// Our side as the one who asks.
    struct Asking {
        enum class Stage { resting, knocked, proving, answered, admitted };
        Stage stage = Stage::resting;
        /// When to knock again, unless we are admitted or at work on the proof.
        MetadataFetch::Time next_knock;
        std::optional<p2p::Channel> channel;
    };
    /// Our side as the holder.
    struct Holding {
        enum class Stage { closed, challenged, checking, open };
        Stage stage = Stage::closed;
        MetadataFetch::Time next_challenge;
        AgreementSecret secret;
        std::optional<p2p::Channel> channel;
    };

    // These return false for what no honest peer sends.
    bool take(sealed_metadata::Knock const& knock);
    bool take(sealed_metadata::Answer const& answer);
    bool take(sealed_metadata::Wish const& wish);
    bool take(sealed_metadata::Challenge const& challenge);
    bool take(sealed_metadata::Denial const& denial);
    bool take(sealed_metadata::Gift const& gift);

    void deny();
    [[nodiscard]] bool give(std::uint32_t part);
    void ask();
    void rest();
    void send(sealed_metadata::Frame const& frame);

    std::shared_ptr<HeldMetadata> metadata_;
    p2p::Wire wire_;
    std::string address_;
    MetadataFetch::Peer supplier_;
    /// It has named the metadata's size in the clear, and so needs no pass.
    bool serves_anybody_ = false;
    Asking asking_;
    Holding holding_;
};

} // namespace quid::node
