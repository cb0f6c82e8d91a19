#include "quid/p2p/plugin/dialect_entry.hpp"

#include <libtorrent/bdecode.hpp>
#include <libtorrent/entry.hpp>

namespace quid::p2p {
namespace {

constexpr auto dialect_key = "quid";

} // namespace

void write_dialect(Dialect const& dialect, lt::entry& handshake) {
    auto& entry = handshake[dialect_key];
    entry["oldest"] = dialect.oldest_version;
    entry["newest"] = dialect.newest_version;
    auto& features = entry["features"].list();
    for (auto const feature : dialect.features) {
        features.emplace_back(std::string(name_of(feature)));
    }
}

Dialect read_dialect(lt::bdecode_node const& handshake) {
    auto const entry = handshake.dict_find_dict(dialect_key);
    if (!entry) {
        return {};
    }
    Dialect dialect{entry.dict_find_int_value("oldest", 1), entry.dict_find_int_value("newest", 1), {}};
    auto const features = entry.dict_find_list("features");
    for (int index = 0, size = features ? features.list_size() : 0; index < size; ++index) {
        auto const name = features.list_string_value_at(index);
        if (auto const feature = feature_named({name.data(), name.size()})) {
            dialect.features.insert(*feature);
        }
    }
    return dialect;
}

} // namespace quid::p2p
