// A prover that proves whatever values it is given, and can write numbers that Quid's own would not.
#pragma once

#include "quid/zkp/program.hpp"

#include <functional>

namespace quid::test {

struct Tricks {
    /// Written and hashed in place of the first element that the proof carries.
    std::optional<zkp::Integer> first_element;
    /// Changes the first equation's first message.
    std::function<zkp::Integer(zkp::Integer const&)> first_message;
    /// This secret gets the nonce 0, and `padding` is added to its response.
    std::string padded;
    zkp::Integer padding;
};

struct Forged {
    zkp::Proof proof;
    zkp::Integer challenge;
};

/// The inputs, and all that the computation block makes of them.
[[nodiscard]] zkp::Values computed(zkp::Program const& program, zkp::Values inputs);

/// Runs no computation, so `values` must have every variable of the proof block. If they are true, so is the proof.
[[nodiscard]] Forged forge(zkp::Program const& program, zkp::Values const& values, Digest const& context,
                           Tricks const& tricks = {});

} // namespace quid::test
