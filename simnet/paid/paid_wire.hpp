#pragma once

#include "quid/simnet/paid/paid_client.hpp"

namespace quid::sim {

/// A trading session's connection. Messages take one latency, and their bytes travel with the next lot.
class PaidWire final : public Wire, private PeerLink {
public:
    PaidWire(PaidClient& client, p2p::Swarm& swarm, Copy& ours, Copy& theirs)
        : Wire(ours, theirs), client_(client), swarm_(swarm), crashes_(client.crashes()) {}

    void part() override;
    /// Starts nothing new, and closes once that leaves nobody with a dispute. Returns whether it is closed.
    bool wind_down();

private:
    void on_open() override;
    void on_close() override;
    void on_have(PieceIndex piece) override;

    void send(Message const& message) override;
    void send_lot(LotId id, LotContents const& contents, StreamKey const& key, Then<Manifest> then) override;
    void receive_lot(LotId id, LotContents const& contents, SpoolId spool, Then<Manifest> then) override;
    void stop_sending(LotId id) override;
    void stop_receiving(LotId id) override { incoming_.erase(id); }
    LotTraffic traffic() const override;
    void drop(std::string const& reason) override;

    [[nodiscard]] std::int64_t wire_size(Message const& message) const;
    void take(Message message);
    void take_lot(LotId id, Manifest lot);

    PaidClient& client_;
    p2p::Swarm& swarm_;
    /// Its client's count. After a further crash, `swarm_` and `peer_` are gone.
    int crashes_;
    p2p::Peer* peer_ = nullptr;
    std::optional<SessionId> session_;
    std::map<LotId, Then<Manifest>> incoming_;
    std::int64_t message_bytes_ = 0;
    bool is_parting_ = false;
    bool is_dropped_ = false;
};

} // namespace quid::sim
