#include "quid/daemon/rpc/access.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/rpc/value.hpp"

#include <fcntl.h>
#include <nlohmann/json.hpp>

namespace quid::rpc {
namespace {

constexpr char const* access_file = "rpc.json";
constexpr char const* lock_file = "daemon.lock";

} // namespace

std::filesystem::path default_folder() {
    if (char const* const data = std::getenv("XDG_DATA_HOME"); data != nullptr && *data == '/') {
        return std::filesystem::path(data) / "quid";
    }
    char const* const home = std::getenv("HOME");
    return std::filesystem::path(home != nullptr ? home : ".") / ".local/share/quid";
}

Result<Access> read_access(std::filesystem::path const& folder) {
    QUID_TRY(text, read_file(folder / access_file, 1 << 16));
    auto const json = Json::parse(as_text(text), nullptr, false);
    try {
        Value const saved(json);
        Access access{saved["url"].text(), saved["user"].text(), saved["password"].text()};
        if (auto const hex = saved.find("pin")) {
            QUID_TRY(pin, parse_pin(hex->text()));
            access.pin = pin;
        }
        if (auto const key = saved.find("feed_key")) {
            access.feed_key = key->text();
        }
        if (auto const key = saved.find("owner_key")) {
            access.owner_key = key->text();
        }
        return access;
    } catch (BadArgument const& error) {
        return fail("{} is damaged ({}): restart the daemon", (folder / access_file).string(), error.what());
    }
}

Result<> write_access(std::filesystem::path const& folder, Access const& access) {
    Json json{{"url", access.url}, {"user", access.user}, {"password", access.password}, {"feed_key", access.feed_key}};
    json["owner_key"] = access.owner_key;
    if (access.pin) {
        json["pin"] = to_hex(*access.pin);
    }
    auto const text = to_text(json, 2) + '\n';
    // Writing nothing new lets a daemon start on a full disk.
    if (auto const old = read_file(folder / access_file, 1 << 16); old && as_text(*old) == text) {
        return {};
    }
    return write_file(folder / access_file, as_bytes(text), Readers::owner);
}

Result<http::KeyPin> parse_pin(std::string_view text) {
    http::KeyPin pin;
    auto const bytes = from_hex(trim(text));
    if (!bytes || bytes->size() != pin.bytes.size()) {
        return fail("a pin is 64 hexadecimal digits, as `quid remote` prints them");
    }
    std::ranges::copy(*bytes, pin.bytes.begin());
    return pin;
}

Result<Descriptor> claim_folder(std::filesystem::path const& folder) {
    QUID_CHECK(make_private_folder(folder));
    Descriptor file(open((folder / lock_file).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
    if (!file) {
        return file_error("open", folder / lock_file);
    }
    struct flock lock{.l_type = F_WRLCK};
    if (fcntl(file.get(), F_OFD_SETLK, &lock) != 0) {
        return fail("another daemon is already running in {}: stop it, or choose another --dir", folder.string());
    }
    return file;
}

bool daemon_runs_in(std::filesystem::path const& folder) {
    Descriptor const file(open((folder / lock_file).c_str(), O_RDONLY | O_CLOEXEC));
    struct flock lock{.l_type = F_RDLCK};
    return file && fcntl(file.get(), F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

} // namespace quid::rpc
