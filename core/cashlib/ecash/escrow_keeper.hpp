#pragma once

#include "quid/cashlib/ecash/encoded_setup.hpp"
#include "quid/cashlib/ecash/scheme.hpp"

namespace quid::ecash {

/// The arbiter's side of the escrow. It needs nothing from the bank, and is safe to share between threads.
[[nodiscard]] std::unique_ptr<EscrowKeeper> make_escrow_keeper(EscrowSecret const& secret,
                                                               Scheme& scheme = cl_scheme());

} // namespace quid::ecash
