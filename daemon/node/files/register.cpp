#include "quid/daemon/node/files/register.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace quid::node {
namespace {

auto users_under(auto& users, FileKey key) {
    auto const [first, last] = users.equal_range(key);
    return std::ranges::subrange(first, last);
}

} // namespace

FileKey key_of(std::filesystem::path const& path) {
    return FileKey{std::hash<std::string>()(path.native())};
}

FileKey key_of(Stamp const& stamp) {
    auto const [inode, origin] = stamp.identity();
    return FileKey{std::hash<std::string>()(fmt::format("{} {}", inode, origin))};
}

bool FileRegister::replace(std::int64_t torrent, std::vector<FileUse> const& uses) {
    std::scoped_lock const lock(mutex_);
    if (!comes_first(torrent, uses)) {
        return false;
    }
    if (auto const old = keys_.extract(torrent)) {
        for (auto const key : old.mapped()) {
            auto const own = std::ranges::find_if(users_under(users_, key),
                                                  [&](auto const& entry) { return entry.second.torrent == torrent; });
            if (own->second.use == Use::data) {
                count_sharing(torrent, key, -1);
            }
            users_.erase(own);
        }
    }
    std::ranges::for_each(uses, [&](FileUse const& use) { enter(torrent, use); });
    return true;
}

void FileRegister::add(std::int64_t torrent, FileUse const& use) {
    std::scoped_lock const lock(mutex_);
    enter(torrent, use);
}

bool FileRegister::comes_first(std::int64_t torrent, std::vector<FileUse> const& uses) const {
    return std::ranges::none_of(uses, [&](FileUse const& use) {
        return use.must_be_first && std::ranges::any_of(users_under(users_, use.key), [&](auto const& entry) {
                   return entry.second.torrent != torrent && entry.second.use != Use::considers;
               });
    });
}

void FileRegister::enter(std::int64_t torrent, FileUse const& use) {
    for (auto& [key, user] : users_under(users_, use.key)) {
        if (user.torrent == torrent) {
            user.use = std::max(user.use, use.use);
            return;
        }
    }
    if (use.use == Use::data) {
        count_sharing(torrent, use.key, 1);
    }
    users_.emplace(use.key, User{torrent, use.use});
    keys_[torrent].push_back(use.key);
}

void FileRegister::count_sharing(std::int64_t torrent, FileKey key, int change) {
    for (auto const& [same_key, user] : users_under(users_, key)) {
        if (user.torrent == torrent) {
            continue;
        }
        for (auto const& pair : {std::pair(torrent, user.torrent), std::pair(user.torrent, torrent)}) {
            shared_[pair] += change;
            if (shared_[pair] == 0) {
                shared_.erase(pair);
            }
        }
    }
}

std::set<std::int64_t> FileRegister::others(std::int64_t torrent, FileKey key, Use least) const {
    std::scoped_lock const lock(mutex_);
    std::set<std::int64_t> found;
    for (auto const& [same_key, user] : users_under(users_, key)) {
        if (user.torrent != torrent && user.use >= least) {
            found.insert(user.torrent);
        }
    }
    return found;
}

std::vector<std::int64_t> FileRegister::sharers(std::int64_t torrent) const {
    std::scoped_lock const lock(mutex_);
    std::vector<std::int64_t> found;
    for (auto pair = shared_.lower_bound({torrent, 0}); pair != shared_.end() && pair->first.first == torrent; ++pair) {
        found.push_back(pair->first.second);
    }
    return found;
}

} // namespace quid::node
