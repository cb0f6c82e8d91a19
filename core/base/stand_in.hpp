#pragma once

#include "quid/base/cipher.hpp"
#include "quid/base/signature.hpp"

namespace quid {

/// While one lives, it answers for the slow primitives on the thread that made it. Only a simulation makes one: with
/// thousands of members, the real ones would take nearly all its time.
class StandIn {
public:
    StandIn() : outer_(std::exchange(current_, this)) {}
    StandIn(StandIn const&) = delete;
    StandIn& operator=(StandIn const&) = delete;
    virtual ~StandIn() { current_ = outer_; }

    [[nodiscard]] static StandIn const* on_this_thread() { return current_; }

    [[nodiscard]] virtual VerifyingKey verifying_key(SigningKey const& key) const = 0;
    [[nodiscard]] virtual Signature sign(SigningKey const& key, Digest const& digest) const = 0;
    [[nodiscard]] virtual bool verify(VerifyingKey const& key, Digest const& digest,
                                      Signature const& signature) const = 0;
    [[nodiscard]] virtual AgreementKey agreement_key(AgreementSecret const& secret) const = 0;
    [[nodiscard]] virtual SharedSecret agree(AgreementSecret const& ours, AgreementKey const& theirs) const = 0;
    virtual void hkdf(ByteView secret, ByteView context, MutableByteView output) const = 0;

private:
    static inline thread_local StandIn const* current_ = nullptr;
    StandIn const* outer_;
};

} // namespace quid
