#include "quid/daemon/node/shared_files.hpp"

#include "quid/daemon/node/names/list_limits.hpp"

#include <algorithm>
#include <span>

namespace quid::node {
namespace {

/// Empty for what a torrent can hold. `entered` are the real folders that lead to the entry.
std::string reason_to_leave_out(std::filesystem::directory_entry const& entry,
                                std::span<std::filesystem::path const> entered) {
    if (std::error_code unreachable; entry.is_symlink() && !exists(entry.status(unreachable))) {
        return fmt::format("it is a link to {}, which cannot be reached", read_symlink(entry).string());
    }
    if (entry.path().filename().string().find("_____padding_file_") != std::string::npos) {
        return "clients take a file of this name for padding";
    }
    if (entry.is_regular_file()) {
        return "";
    }
    if (!entry.is_directory()) {
        return "it is a pipe, a socket or a device";
    }
    if (entry.is_symlink() && std::ranges::count(entered, canonical(entry)) > 0) {
        return "it is a link to a folder that contains it";
    }
    return is_empty(entry.path()) ? "it is an empty folder" : "";
}

} // namespace

Result<SharedFiles> list_shared_files(std::filesystem::path const& top, std::filesystem::path const& own_folder) try {
    SharedFiles shared;
    auto const add = [&](std::filesystem::directory_entry const& entry) -> Result<> {
        if (equivalent(canonical(entry.path()).parent_path(), own_folder)) {
            return fail("{} lies in the daemon's own folder, beside its wallet and password: move what you want to "
                        "share elsewhere",
                        entry.path().string());
        }
        shared.files.push_back(
            {entry.path().lexically_relative(top.parent_path()), entry.file_size(), entry.last_write_time()});
        return {};
    };
    std::vector entered{canonical(top)};
    if (!is_directory(entered.front())) {
        QUID_CHECK(is_regular_file(top) ? add(std::filesystem::directory_entry(top)) : Result<>());
        return shared;
    }
    std::int64_t folders = 0;
    std::int64_t others = 0;
    using Walk = std::filesystem::recursive_directory_iterator;
    for (Walk walk(top, std::filesystem::directory_options::follow_directory_symlink); walk != Walk(); ++walk) {
        entered.resize(walk.depth() + 1);
        if (auto reason = reason_to_leave_out(*walk, entered); !reason.empty()) {
            shared.left_out.push_back({walk->path().lexically_relative(top.parent_path()), std::move(reason)});
            walk.disable_recursion_pending();
            ++others;
        } else if (walk->is_directory()) {
            entered.push_back(canonical(*walk));
            ++folders;
        } else {
            QUID_CHECK(add(*walk));
            ++others;
        }
        if (auto const within = check_file_count(others, folders); !within) {
            return fail("{} is too large for one torrent: {}", top.string(), within.error().message);
        }
    }
    std::ranges::sort(shared.files);
    std::ranges::sort(shared.left_out);
    return shared;
} catch (std::filesystem::filesystem_error const& error) {
    return fail("cannot read {}: {}", (error.path1().empty() ? top : error.path1()).string(), error.code().message());
}

} // namespace quid::node
