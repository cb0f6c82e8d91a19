// Under any proxy, libtorrent asks the system's resolver for the peers that a tracker lists by name, and has no setting
// against that. So a program that links this puts a gate before the resolver.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace quid::node {

/// From now on, this process finds no host to connect to by name, except these and "localhost". With no list, it finds
/// any again. Any thread may call it.
void restrict_name_lookups(std::optional<std::vector<std::string>> allowed);

} // namespace quid::node
