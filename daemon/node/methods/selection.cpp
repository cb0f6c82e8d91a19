#include "quid/base/text.hpp"
#include "quid/daemon/node/methods/methods.hpp"

#include <nlohmann/json.hpp>

#include <set>

namespace quid::node {
namespace {

Torrent* torrent_named(Library& library, rpc::Value const& id) {
    if (!id.json().is_string()) {
        return library.find(id.integer(std::numeric_limits<std::int32_t>::min()));
    }
    // A v2 hash goes by its first 40 digits.
    auto const hash = lower_case(trim(id.text()));
    return library.find(hash.size() == 64 ? hash.substr(0, 40) : hash);
}

} // namespace

rpc::Method locked(Library& library, Result<rpc::Json> (*method)(Library&, rpc::Value const&)) {
    return [&library, method](rpc::Json const& arguments) {
        auto const lock = library.enter();
        return method(library, rpc::Value(arguments));
    };
}

bool asks_for_recent(rpc::Value const& arguments) {
    auto const ids = arguments.find("ids");
    return ids && ids->json() == "recently-active";
}

Library::Selection select_torrents(Library& library, rpc::Value const& arguments) {
    auto const ids = arguments.find("ids");
    if (!ids) {
        return library.by_id();
    }
    if (asks_for_recent(arguments)) {
        auto selection = library.by_id();
        std::erase_if(selection, [now = wall_clock()](Torrent const* each) { return now - each->touched > recently; });
        return selection;
    }
    Library::Selection selection;
    std::set<Torrent*> seen{nullptr};
    for (auto const& id : ids->json().is_array() ? ids->items() : std::vector{*ids}) {
        if (auto* const torrent = torrent_named(library, id); seen.insert(torrent).second) {
            selection.push_back(torrent);
        }
    }
    return selection;
}

} // namespace quid::node
