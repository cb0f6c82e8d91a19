// Which versions of the trading protocol a peer speaks, and which optional parts of it.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string_view>

namespace quid::p2p {

/// A part of the protocol that a peer may lack. It is used only where both have it.
enum class Feature : std::uint8_t { barter, ledger_heads };
using Features = std::set<Feature>;

/// Its name on the wire.
[[nodiscard]] std::string_view name_of(Feature feature);
/// Nothing for a feature of a later version.
[[nodiscard]] std::optional<Feature> feature_named(std::string_view name);

enum class Compatibility : std::uint8_t { compatible, too_old, too_new };

/// As it stands, it is that of a peer which states none: Quid 0.1.0.
struct Dialect {
    std::int64_t oldest_version = 1;
    std::int64_t newest_version = 1;
    Features features{Feature::barter, Feature::ledger_heads};

    [[nodiscard]] static Dialect ours();
    /// What a peer of this dialect is to us.
    [[nodiscard]] Compatibility compatibility() const;
    [[nodiscard]] Features features_in_common() const;
};

} // namespace quid::p2p
