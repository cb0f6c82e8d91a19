// How the seedbox explains itself.
#pragma once

#include "quid/daemon/node/seedbox/choice.hpp"
#include "quid/daemon/rpc/schema/seedbox.hpp"

namespace quid::node {

[[nodiscard]] std::string why_chosen(Choice const& choice);
/// Empty while the seedbox has it.
[[nodiscard]] std::string why_ended(Choice const& choice);
[[nodiscard]] std::string explain_restraint(p2p::Restraint restraint);
[[nodiscard]] api::SeedboxChoice shown_choice(Choice const& choice);

} // namespace quid::node
