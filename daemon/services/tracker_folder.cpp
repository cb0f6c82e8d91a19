#include "quid/daemon/services/tracker_folder.hpp"

#include "quid/base/files.hpp"
#include "quid/daemon/services/server_folder.hpp"
#include "quid/daemon/tracker/description.hpp"

namespace quid::services {
namespace {

constexpr char const* tracker_keys_file = "tracker.keys";
constexpr char const* tracker_description_file = "tracker.txt";
constexpr char const* tracker_parameters_file = "tracker.community";

} // namespace

Result<std::filesystem::path> TrackerFolder::create(std::filesystem::path const& folder, http::Endpoint const& listen,
                                                    std::optional<std::string> const& url) {
    QUID_TRY(clean, public_url(url.value_or("https://" + listen.text())));
    auto const host = http::Url::parse(clean)->endpoint.host;
    if (http::is_onion(host)) {
        return fail("a tracker at a .onion address cannot see where members are: give it an ordinary address");
    }
    if (exists(folder / tracker_keys_file)) {
        return fail("{} already holds a tracker: serve it, or choose another --dir", folder.string());
    }
    TrackerKeys const keys{listen.text(), clean, http::make_tls_identity(host)};
    QUID_TRY(pin, http::key_pin(keys.tls.certificate));
    QUID_CHECK(make_private_folder(folder));
    // The keys come last, so that the command can be run again if it fails.
    QUID_CHECK(write_file(folder / tracker_description_file, as_bytes(tracker::describe({clean, {pin.bytes}})),
                          Readers::everyone));
    QUID_CHECK(write_file(folder / tracker_keys_file, encode_secret(keys), Readers::owner));
    return folder / tracker_description_file;
}

Result<TrackerFolder> TrackerFolder::open(std::filesystem::path const& folder) {
    auto const file = folder / tracker_keys_file;
    if (!exists(file)) {
        return fail("there is no tracker in {}: name its folder with --dir, or make one with `quid tracker init`",
                    folder.string());
    }
    QUID_TRY(bytes, read_file(file, 1 << 16));
    auto keys = decode<TrackerKeys>(bytes);
    wipe(bytes.data(), bytes.size());
    if (!keys || !http::is_whole(keys->tls) || !http::Endpoint::parse(keys->listen)) {
        return fail_ourselves("{} is damaged, or from a newer Quid: upgrade, or delete it and set the tracker up again",
                              file.string());
    }
    return TrackerFolder(folder, std::move(*keys));
}

Result<ParametersHistory> TrackerFolder::parameters() const {
    auto const file = folder_ / tracker_parameters_file;
    if (!exists(file)) {
        return {};
    }
    QUID_TRY(bytes, read_file(file, 1 << 28));
    auto history = decode<ParametersHistory>(bytes);
    if (!history || history->empty() || !charter_of(*history)) {
        return fail_ourselves("{} is damaged: delete it, and run `quid tracker join LINK` again", file.string());
    }
    return history;
}

Result<> TrackerFolder::keep(ParametersHistory const& history) const {
    return write_file(folder_ / tracker_parameters_file, encode(history), Readers::owner);
}

Result<community::Charter> charter_of(ParametersHistory const& history) {
    community::Charter charter(history.front().value.id());
    for (auto const& version : history) {
        QUID_CHECK(charter.add(version));
    }
    return charter;
}

} // namespace quid::services
