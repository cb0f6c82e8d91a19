#include "quid/p2p/trader/dialect.hpp"

#include <algorithm>
#include <array>

namespace quid::p2p {
namespace {

constexpr std::array<std::string_view, 2> feature_names{"barter", "ledger-heads"};

} // namespace

std::string_view name_of(Feature feature) {
    return feature_names.at(static_cast<std::size_t>(feature));
}

std::optional<Feature> feature_named(std::string_view name) {
    auto const found = std::ranges::find(feature_names, name);
    return found == feature_names.end() ? std::nullopt
                                        : std::optional(static_cast<Feature>(found - feature_names.begin()));
}

Dialect Dialect::ours() {
    return {2, 2, {Feature::barter, Feature::ledger_heads}};
}

Compatibility Dialect::compatibility() const {
    auto const own = ours();
    if (oldest_version > own.newest_version) {
        return Compatibility::too_new;
    }
    return newest_version < own.oldest_version ? Compatibility::too_old : Compatibility::compatible;
}

Features Dialect::features_in_common() const {
    auto common = ours().features;
    std::erase_if(common, [&](Feature feature) { return !features.contains(feature); });
    return common;
}

} // namespace quid::p2p
