#include "quid/daemon/node/metadata/sealed_peer.hpp"

#include "quid/base/random.hpp"
#include "quid/p2p/plugin/doorkeeper.hpp"

#include <libtorrent/bdecode.hpp>
#include <libtorrent/entry.hpp>

namespace quid::node {
namespace {

namespace sealed = sealed_metadata;

/// A part or a pass, with room to spare.
constexpr int longest_sealed_frame = 2 * MetadataFetch::part_size;
/// The peer may have the metadata by then, or either wallet its pass.
constexpr auto rest_after_denial = std::chrono::seconds(2);
/// Each challenge costs a key.
constexpr auto rest_between_challenges = std::chrono::seconds(1);
constexpr auto patience_for_holder = std::chrono::seconds(60);

} // namespace

SealedMetadataPeer::SealedMetadataPeer(std::shared_ptr<HeldMetadata> metadata,
                                       lt::peer_connection_handle const& connection)
    : metadata_(std::move(metadata)), wire_(connection), address_(p2p::subscriber_address(connection.remote())),
      supplier_(metadata_->new_supplier()) {}

void SealedMetadataPeer::add_handshake(lt::entry& handshake) {
    handshake["m"][sealed::extension_name] = sealed::extension_id;
}

bool SealedMetadataPeer::on_extension_handshake(lt::bdecode_node const& handshake) {
    if (auto const names = handshake.dict_find_dict("m"); names && !wire_.speaks_quid()) {
        wire_.set_extension_id(static_cast<std::uint8_t>(names.dict_find_int_value(sealed::extension_name, 0)));
        serves_anybody_ = handshake.dict_find_int_value("metadata_size", 0) > 0;
        ask();
    }
    return true;
}

bool SealedMetadataPeer::on_extended(int length, int id, lt::span<char const> body) {
    if (id != sealed::extension_id) {
        return false;
    }
    bool is_sound = length <= longest_sealed_frame;
    if (is_sound && body.size() == length) {
        auto const frame = decode<sealed::Frame>(as_bytes({body.data(), static_cast<std::size_t>(body.size())}));
        is_sound = frame ? std::visit([this](auto const& kind) { return take(kind); }, *frame)
                         : frame.error().kind == ErrorKind::incompatible;
    }
    if (!is_sound && wire_.is_open()) {
        wire_.connection().disconnect(lt::errors::invalid_metadata_message, lt::operation_t::bittorrent,
                                      lt::peer_connection_interface::peer_error);
    }
    return true;
}

void SealedMetadataPeer::tick() {
    ask();
}

void SealedMetadataPeer::on_disconnect(lt::error_code const& /*reason*/) {
    rest();
}

void SealedMetadataPeer::send(sealed::Frame const& frame) {
    if (!wire_.is_clogged()) {
        wire_.send_frame(encode(frame));
    }
}

bool SealedMetadataPeer::take(sealed::Knock const& /*knock*/) {
    auto const& doorkeeper = metadata_->doorkeeper();
    auto const now = MetadataFetch::Clock::now();
    if (holding_.stage == Holding::Stage::checking) {
        return true; // the outcome answers it
    }
    if (now < holding_.next_challenge || metadata_->bytes().empty() || !doorkeeper.lets_members_in()) {
        deny();
        return true;
    }
    holding_ = {Holding::Stage::challenged, now + rest_between_challenges, random_value<AgreementSecret>()};
    send(sealed::Challenge{p2p::Greeting::from(holding_.secret, *doorkeeper.community())});
    return true;
}

bool SealedMetadataPeer::take(sealed::Answer const& answer) {
    auto const& doorkeeper = metadata_->doorkeeper();
    if (holding_.stage != Holding::Stage::challenged) {
        return true;
    }
    auto channel = p2p::Channel::establish(holding_.secret, answer.key, *doorkeeper.community());
    auto pass = channel ? channel->open_other<ShownPass>(answer.sealed_pass) : tl::unexpected(channel.error());
    auto const conclude = [weak = weak_from_this()](Instant, Result<> const& checked) {
        if (auto const self = weak.lock()) {
            self->holding_.stage = Holding::Stage::open;
            if (!checked || !self->give(0)) {
                self->deny();
            }
        }
    };
    if (pass && doorkeeper.check_pass(address_, std::move(*pass), sealed::pass_context(*channel), conclude)) {
        holding_.stage = Holding::Stage::checking;
        holding_.channel = std::move(*channel);
    } else {
        deny();
    }
    return true;
}

bool SealedMetadataPeer::take(sealed::Wish const& wish) {
    if (holding_.stage != Holding::Stage::open) {
        return true;
    }
    auto const request = holding_.channel->open_other<sealed::Request>(wish.sealed);
    return request && give(request->part);
}

void SealedMetadataPeer::deny() {
    holding_ = {.next_challenge = holding_.next_challenge};
    send(sealed::Denial());
}

bool SealedMetadataPeer::give(std::uint32_t part) {
    auto const all = metadata_->bytes();
    auto const start = part * MetadataFetch::part_size;
    // An honest peer asks for a few parts at a time, and reads them.
    if (start >= all.size() || wire_.is_clogged()) {
        return false;
    }
    auto const bytes = all.subspan(start, std::min(MetadataFetch::part_size, all.size() - start));
    send(sealed::Gift{holding_.channel->seal_other(
        sealed::Part{part, static_cast<std::uint32_t>(all.size()), Bytes(bytes.begin(), bytes.end())})});
    return true;
}

void SealedMetadataPeer::ask() {
    auto* const fetch = metadata_->fetch();
    auto const now = MetadataFetch::Clock::now();
    if (fetch == nullptr || !wire_.speaks_quid() || serves_anybody_) {
        return;
    }
    if (asking_.stage == Asking::Stage::admitted) {
        for (auto const part : fetch->next_requests(now, supplier_)) {
            send(sealed::Wish{asking_.channel->seal_other(sealed::Request{static_cast<std::uint32_t>(part)})});
        }
    } else if (asking_.stage != Asking::Stage::proving && now >= asking_.next_knock) {
        asking_ = {Asking::Stage::knocked, now + patience_for_holder};
        send(sealed::Knock());
    }
}

void SealedMetadataPeer::rest() {
    auto const now = MetadataFetch::Clock::now();
    asking_ = {Asking::Stage::resting, now + rest_after_denial};
    if (auto* const fetch = metadata_->fetch()) {
        fetch->forget(now, supplier_);
    }
}

bool SealedMetadataPeer::take(sealed::Challenge const& challenge) {
    if (asking_.stage != Asking::Stage::knocked) {
        return true;
    }
    auto const& doorkeeper = metadata_->doorkeeper();
    auto const community = doorkeeper.community();
    bool const is_of_ours = community && challenge.greeting.is_for(*community);
    doorkeeper.note_demand(is_of_ours);
    if (!is_of_ours) {
        rest();
        return true;
    }
    auto const secret = random_value<AgreementSecret>();
    auto channel = p2p::Channel::establish(secret, challenge.greeting.key, *community);
    if (!channel) {
        return false;
    }
    auto const answer = [weak = weak_from_this(), key = agreement_key(secret)](Instant, Result<ShownPass> const& pass) {
        auto const self = weak.lock();
        if (!self || self->asking_.stage != Asking::Stage::proving) {
            return;
        }
        if (!pass) {
            return self->rest();
        }
        self->asking_.stage = Asking::Stage::answered;
        self->send(sealed::Answer{key, self->asking_.channel->seal_other(*pass)});
    };
    if (doorkeeper.show_pass(address_, sealed::pass_context(*channel), answer)) {
        asking_.stage = Asking::Stage::proving;
        asking_.channel = std::move(*channel);
    } else {
        rest();
    }
    return true;
}

bool SealedMetadataPeer::take(sealed::Denial const& /*denial*/) {
    // Once admitted we stay so, or a peer that has sent wrong parts could start again with a clean record.
    if (asking_.stage == Asking::Stage::knocked || asking_.stage == Asking::Stage::answered) {
        rest();
    }
    return true;
}

bool SealedMetadataPeer::take(sealed::Gift const& gift) {
    if (asking_.stage < Asking::Stage::answered || metadata_->fetch() == nullptr) {
        return true;
    }
    auto const part = asking_.channel->open_other<sealed::Part>(gift.sealed);
    if (!part) {
        return false;
    }
    asking_.stage = Asking::Stage::admitted;
    metadata_->take_part(supplier_, part->part, part->total_size, as_text(part->bytes));
    if (metadata_->fetch() == nullptr) {
        metadata_->doorkeeper().pass_was_honoured(address_);
    }
    ask();
    return true;
}

} // namespace quid::node
