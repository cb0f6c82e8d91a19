// The bank's blind signature, as purses and passes share it.
#pragma once

#include "quid/cashlib/ecash/cl/groups.hpp"

namespace quid::ecash::cl {

[[nodiscard]] Integer random_e();
[[nodiscard]] Integer random_v_share();
/// Takes the e-th root of `value`, which needs a group with its factors. The proof carries it.
[[nodiscard]] zkp::Proof take_root(KeyGroup const& factored, Element const& value, Integer const& e,
                                   Digest const& context);

/// A value outside its range would show in the responses of each later proof.
[[nodiscard]] Result<> check_ranges(Integer const& e, Integer const& v_share, Integer const& s_share = 0);
/// Returns the root, unless it could mark its holder.
[[nodiscard]] Result<Element> check_root(KeyGroup const& key, Element const& value, Integer const& e,
                                         zkp::Proof const& proof, Digest const& context);

} // namespace quid::ecash::cl
