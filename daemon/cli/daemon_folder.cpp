#include "quid/daemon/cli/daemon_folder.hpp"

#include "quid/base/files.hpp"
#include "quid/cashlib/wallet/store.hpp"
#include "quid/daemon/node/settings/file.hpp"
#include "quid/daemon/node/torrents/store.hpp"
#include "quid/p2p/trader/trade_store.hpp"

namespace quid::cli {

DaemonStore const wallet_store{"wallet.db", wallet::schema};
DaemonStore const trade_store{"trades.db", p2p::trade_schema};
DaemonStore const torrent_store{"torrents.db", node::torrent_schema};

namespace {

/// It exists while the files are being made, so that a first start that was cut short is not taken for a loss.
constexpr char const* first_start_mark = "first-start";

Result<> open_daemon_stores(std::filesystem::path const& folder, store::IfMissing if_missing) {
    for (auto const& [file, schema] : {wallet_store, trade_store, torrent_store}) {
        QUID_CHECK(store::Database::open(folder / file, schema, if_missing));
    }
    return {};
}

Result<> set_up_daemon_folder(std::filesystem::path const& folder) {
    QUID_CHECK(write_file(folder / first_start_mark, {}, Readers::owner));
    if (auto const settings = settings_file_in(folder); is_missing_or_empty(settings)) {
        remove(settings);
    }
    QUID_CHECK(node::load_settings(folder));
    QUID_CHECK(open_daemon_stores(folder, store::IfMissing::create));
    remove(folder / first_start_mark);
    return {};
}

} // namespace

std::filesystem::path settings_file_in(std::filesystem::path const& folder) {
    return folder / "settings.toml";
}

bool has_been_used(std::filesystem::path const& folder) {
    bool has_traces = exists(folder / "torrents") && exists(folder / "spool");
    for (std::string const file : {wallet_store.file, trade_store.file, torrent_store.file}) {
        has_traces = has_traces || exists(folder / file) || exists(folder / (file + "-wal"));
    }
    return has_traces && !exists(folder / first_start_mark);
}

bool is_missing_or_empty(std::filesystem::path const& file) {
    return !exists(file) || is_empty(file);
}

Result<> prepare_daemon_folder(std::filesystem::path const& folder) {
    if (!has_been_used(folder)) {
        return set_up_daemon_folder(folder);
    }
    // The defaults would drop a VPN's interface, a proxy and the spending caps.
    if (auto const settings = settings_file_in(folder); is_missing_or_empty(settings)) {
        return fail_ourselves("{} is {}: put it back, or run `quid repair` to go on with the default settings",
                              settings.string(), exists(settings) ? "empty" : "missing");
    }
    QUID_CHECK(node::load_settings(folder));
    return open_daemon_stores(folder, store::IfMissing::refuse);
}

} // namespace quid::cli
