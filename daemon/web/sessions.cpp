#include "quid/daemon/web/sessions.hpp"

#include "quid/base/files.hpp"
#include "quid/base/random.hpp"
#include "quid/base/text.hpp"

#include <spdlog/spdlog.h>

namespace quid::web {
namespace {

std::string name_of(SessionKeys const& keys) {
    return to_hex(sha256(as_bytes(keys.cookie + ' ' + keys.token)));
}

std::string new_key() {
    return to_hex(random_value<FixedSecret<struct SessionKeyTag, 16>>());
}

/// The file's first line. Each further one has a session's digest, and its end in milliseconds since 1970.
std::string heading(std::string_view login) {
    return fmt::format("version 1, login {}", login);
}

} // namespace

Sessions::Sessions(std::filesystem::path file, std::string_view login)
    : file_(std::move(file)), login_(to_hex(sha256(as_bytes(login)))) {
    auto const text = read_file(file_, 1 << 16);
    if (!text) {
        return;
    }
    auto const lines = split(as_text(*text), '\n');
    if (lines.empty() || lines.front() != heading(login_)) {
        save(); // so that they do not come back with the old password
        return;
    }
    for (auto const& line : lines) {
        auto const words = split(line, ' ');
        if (words.size() != 2) {
            continue;
        }
        if (auto const end = parse_integer(words[1], 0, std::numeric_limits<std::int64_t>::max())) {
            ends_[words[0]] = Instant(Duration(*end));
        }
    }
}

SessionKeys Sessions::open(Instant now, Duration life) {
    SessionKeys keys{new_key(), new_key()};
    {
        std::scoped_lock const lock(mutex_);
        std::erase_if(ends_, [&](auto const& session) { return session.second <= now; });
        if (ends_.size() >= most) {
            ends_.erase(std::ranges::min_element(ends_, {}, [](auto const& session) { return session.second; }));
        }
        ends_[name_of(keys)] = now + life;
    }
    save();
    return keys;
}

bool Sessions::is_open(SessionKeys const& keys, Instant now) const {
    std::scoped_lock const lock(mutex_);
    auto const found = ends_.find(name_of(keys));
    return found != ends_.end() && now < found->second;
}

void Sessions::close(SessionKeys const& keys) {
    {
        std::scoped_lock const lock(mutex_);
        if (ends_.erase(name_of(keys)) == 0) {
            return;
        }
    }
    save();
}

void Sessions::save() {
    std::scoped_lock const saving(saving_);
    auto text = heading(login_) + '\n';
    {
        std::scoped_lock const lock(mutex_);
        for (auto const& [name, end] : ends_) {
            text += fmt::format("{} {}\n", name, end.time_since_epoch().count());
        }
    }
    if (auto const saved = write_file(file_, as_bytes(text), Readers::owner); !saved) {
        spdlog::warn("The web page's logins end when the daemon stops: {}", saved.error().message);
        // The old file may list a session that has ended.
        std::error_code ignored;
        remove(file_, ignored);
    }
}

} // namespace quid::web
