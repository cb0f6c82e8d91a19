#include "quid/daemon/node/files/deleting.hpp"

namespace quid::node {
namespace {

bool may_delete(Layout const& layout, FileOwner const& owner, Folder const& folder, int file, Sight const& sight) {
    auto const path = layout.path_of(file);
    auto const holding = owner.holding(file);
    bool const is_as_held = layout.link_text(file) ? sight.link == path : holding && holding->fits(sight.stamp);
    return holding && holding->is_owned() && is_as_held && (sight.link.empty() || sight.link == path) &&
           owner.dependants(layout, folder, path, sight).empty();
}

} // namespace

Result<std::vector<std::filesystem::path>> delete_own_files(Layout const& layout, FileOwner const& owner) try {
    std::vector<std::filesystem::path> kept;
    if (!stamp_at(layout.folder)) {
        return kept;
    }
    Folder const folder(layout.folder);
    // First all looks: deleting a file would make a link to it dangle.
    std::vector<std::string> doomed;
    for (int file = 0; file <= layout.part_file(); ++file) {
        auto const path = layout.path_of(file);
        auto const sight = layout.is_padding(file) ? Sight() : folder.look(path);
        if (may_delete(layout, owner, folder, file, sight)) {
            doomed.push_back(path);
        } else if (sight.kind == Sight::Kind::file) {
            kept.push_back(layout.folder / path);
        }
    }
    std::optional<Error> first_failure;
    for (auto const& path : doomed) {
        try {
            folder.remove(path);
            folder.remove_empty_folders(path);
        } catch (FileFailure const& failure) {
            first_failure = first_failure.value_or(Error{failure.what()});
        }
    }
    if (first_failure) {
        return tl::unexpected(*first_failure);
    }
    return kept;
} catch (FileFailure const& failure) {
    return fail("{}", failure.what());
}

} // namespace quid::node
