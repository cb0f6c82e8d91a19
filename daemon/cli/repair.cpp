// `quid repair`
#include "quid/base/files.hpp"
#include "quid/cashlib/wallet/store.hpp"
#include "quid/daemon/cli/commands.hpp"
#include "quid/daemon/cli/daemon_folder.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/node/patron/store.hpp"
#include "quid/daemon/node/rss/store.hpp"
#include "quid/daemon/node/seedbox/store.hpp"
#include "quid/daemon/node/settings/file.hpp"
#include "quid/daemon/node/torrents/store.hpp"
#include "quid/daemon/rpc/access.hpp"
#include "quid/daemon/services/phrase_keeper.hpp"
#include "quid/store/salvage.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace quid::cli {
namespace {

/// Rebuilds one store beside itself. Until `replace_original`, an interruption changes nothing.
class Rebuilding {
public:
    Rebuilding(std::filesystem::path const& folder, DaemonStore const& kind)
        : original_(folder / kind.file), rebuilt_(original_.string() + ".rebuilt"), schema_(kind.schema) {
        keep_copy(folder / "damaged");
        remove_store(rebuilt_);
        salvage_ = store::salvage(original_, rebuilt_, schema_);
    }

    [[nodiscard]] store::Salvage const& salvage() const { return salvage_; }
    [[nodiscard]] bool lost_rows_of(std::string const& table) const {
        return !salvage_.was_readable || salvage_.damaged_tables.contains(table);
    }
    [[nodiscard]] std::unique_ptr<store::Database> open() const {
        return or_throw(store::Database::open(rebuilt_, schema_));
    }
    void begin_anew() const {
        remove_store(rebuilt_);
        std::ignore = open();
    }
    void replace_original() const {
        remove_logs(original_);
        rename(rebuilt_, original_);
    }

private:
    static void remove_logs(std::string const& file) {
        std::filesystem::remove(file + "-wal");
        std::filesystem::remove(file + "-shm");
    }

    static void remove_store(std::filesystem::path const& file) {
        remove_logs(file);
        remove(file);
    }

    void keep_copy(std::filesystem::path const& shelf) const {
        std::vector<std::filesystem::path> files{original_, original_.string() + "-wal"};
        std::erase_if(files, is_missing_or_empty);
        if (files.empty()) {
            return;
        }
        int number = 1;
        while (exists(shelf / std::to_string(number))) {
            ++number;
        }
        auto const place = shelf / std::to_string(number);
        or_throw(make_private_folder(place));
        for (auto const& file : files) {
            copy(file, place);
        }
        if (Descriptor const drive(::open(place.c_str(), O_RDONLY | O_CLOEXEC)); syncfs(drive.get()) != 0) {
            throw Failure(file_error("write to", place).value());
        }
        say("  What was left of it is kept in {}.", place.string());
    }

    std::filesystem::path original_;
    std::filesystem::path rebuilt_;
    store::Schema const& schema_;
    store::Salvage salvage_;
};

void print_rescued_recovery(wallet::WalletStore remains) {
    auto const keeping = remains.seed_keeping();
    if (keeping.is_locked) {
        auto const fetched = services::fetch_phrase(keeping).and_then(
            [](SecretBytes const& phrase) { return wallet::parse_phrase(as_text(phrase)); });
        std::ignore = fetched && remains.unlock(*fetched);
    }
    auto const seed = remains.seed();
    auto const parameters = remains.parameters();
    if (seed) {
        say("  Your recovery phrase could still be read: {}", wallet::to_phrase(*seed));
    } else {
        say("  You need the recovery phrase that you wrote down when you joined.");
        say("  If Quid kept it in the desktop's keyring, it is still there, as \"Quid recovery phrase\".");
    }
    if (auto const next = attempt([&] {
            return Result<std::optional<wallet::Seed>>(seed ? remains.other_seed(wallet::SeedRole::next)
                                                            : std::nullopt);
        });
        next && *next) {
        say("  If that no longer opens the account, it has moved to this new phrase: {}", wallet::to_phrase(**next));
    }
    if (parameters.empty()) {
        say("  Any link of your community will do, also a used invite.");
    } else {
        auto const& newest = parameters.back().value;
        say("  Your community's link: {}", community::to_link({newest.bank.url, newest.id()}));
    }
}

/// A wallet with a gap could spend a coin twice, so it is kept only whole.
void finish_wallet(Rebuilding const& rebuilding, std::filesystem::path const& /*folder*/) {
    say("  The wallet starts empty, and your credit is still at the bank. Start the daemon, and run `quid restore "
        "LINK`.");
    say("  That brings back the account and its coins, but not the history or payments that were not yet deposited.");
    print_rescued_recovery(wallet::WalletStore(rebuilding.open()));
    rebuilding.begin_anew();
}

void finish_trades(Rebuilding const& rebuilding, std::filesystem::path const& /*folder*/) {
    say("  Your credit and your files are not in this store, and stay as they are.");
    if (rebuilding.lost_rows_of("contracts")) {
        say("  Trades that were under way may be lost: such a sale goes unpaid, and such a purchase may be paid "
            "twice.");
    }
    if (rebuilding.lost_rows_of("tallies") || rebuilding.lost_rows_of("days")) {
        say("  What a torrent or today has spent may count from zero again, also against budgets and caps.");
    }
}

void finish_torrents(Rebuilding const& rebuilding, std::filesystem::path const& folder) {
    std::set<std::filesystem::path> unlisted;
    std::error_code absent;
    for (auto const& file : std::filesystem::directory_iterator(folder / "torrents", absent)) {
        unlisted.insert(file);
    }
    auto const records = rebuilding.open()->list<node::Record>("SELECT record FROM torrents");
    for (auto const& record : records) {
        unlisted.erase(folder / "torrents" / (to_hex(record.key) + ".torrent"));
    }
    say("  Torrents that are still listed: {}. No downloaded file was touched.", records.size());
    if (!unlisted.empty()) {
        say("  Add these again with `quid add FILE --save FOLDER`, and with any --price that you had set:");
    }
    for (auto const& file : unlisted) {
        say("    {}", file.string());
    }
}

void finish_seedbox(Rebuilding const& /*rebuilding*/, std::filesystem::path const& /*folder*/) {
    say("  The seedbox keeps its torrents. It may have lost those that it dropped, and what they took of its budget.");
}

void finish_patron(Rebuilding const& /*rebuilding*/, std::filesystem::path const& /*folder*/) {
    say("  The patron may have lost torrents that you named, and what it has spent of its budget: see `quid patron`.");
}

void finish_rss(Rebuilding const& rebuilding, std::filesystem::path const& /*folder*/) {
    node::rss::RssStore(rebuilding.open()).mark_all_unread();
    say("  RSS feeds and rules may be lost, and a rule's spending cap may count from zero again: see `quid rss`.");
}

/// `finish` deals with a store that has lost rows, and tells the user what that means.
Result<> repair_store(std::filesystem::path const& folder, DaemonStore const& kind,
                      void (*finish)(Rebuilding const&, std::filesystem::path const&)) {
    auto const checked =
        store::Database::open(folder / kind.file, kind.schema, store::IfMissing::refuse, store::Checking::thorough);
    if (checked) {
        say("{} is sound.", kind.file);
        return {};
    }
    // A newer Quid's store, or a file that we may not read, is not damaged.
    if (checked.error().kind != ErrorKind::ours) {
        return tl::unexpected(checked.error());
    }
    say("{} is {}.", kind.file, exists(folder / kind.file) ? "damaged" : "missing");
    Rebuilding const rebuilding(folder, kind);
    rebuilding.salvage().is_whole() ? say("  It is rebuilt, and nothing was lost.") : finish(rebuilding, folder);
    rebuilding.replace_original();
    return {};
}

Result<> repair_settings(std::filesystem::path const& folder) {
    auto const file = settings_file_in(folder);
    bool const is_lost = is_missing_or_empty(file);
    if (is_lost) {
        remove(file);
    }
    if (auto const settings = node::load_settings(folder); !settings) {
        return fail("{}. Correct the file, or delete it and run `quid repair` again", settings.error().message);
    }
    say("settings.toml {}", is_lost ? "was lost, and now has the defaults. Set your interface, proxy and spending caps "
                                      "in it before you start the daemon."
                                    : "is sound.");
    return {};
}

Result<> repair_folder(Arguments const& arguments) {
    auto const folder = arguments.dir();
    if (!has_been_used(folder)) {
        return fail("no daemon has run in {}: name its folder with --dir", folder.string());
    }
    if (rpc::daemon_runs_in(folder)) {
        return fail("a daemon is running in {}: stop it first, with `quid shutdown`", folder.string());
    }
    auto const claim = or_throw(rpc::claim_folder(folder));
    QUID_CHECK(repair_store(folder, wallet_store, finish_wallet));
    QUID_CHECK(repair_store(folder, trade_store, finish_trades));
    QUID_CHECK(repair_store(folder, torrent_store, finish_torrents));
    if (exists(folder / node::seedbox_file)) {
        QUID_CHECK(repair_store(folder, {node::seedbox_file, node::seedbox_schema}, finish_seedbox));
    }
    if (exists(folder / node::patron_file)) {
        QUID_CHECK(repair_store(folder, {node::patron_file, node::patron_schema}, finish_patron));
    }
    if (exists(folder / node::rss::rss_file)) {
        QUID_CHECK(repair_store(folder, {node::rss::rss_file, node::rss::rss_schema}, finish_rss));
    }
    return repair_settings(folder);
}

} // namespace

void add_repair_command(Command& quid) {
    quid.subcommand("repair", "Check a stopped daemon's folder, and rebuild what is damaged or missing")
        .with_dir()
        .runs(repair_folder);
}

} // namespace quid::cli
