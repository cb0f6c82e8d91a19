#include "quid/daemon/services/server_folder.hpp"

#include "quid/base/files.hpp"
#include "quid/base/random.hpp"
#include "quid/base/text.hpp"
#include "quid/cashlib/bank/messages.hpp"
#include "quid/cashlib/bank/store.hpp"
#include "quid/daemon/catalogue/server/schema.hpp"
#include "quid/daemon/services/server_catalogue.hpp"

#include <atomic>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace quid::services {
namespace {

constexpr char const* keys_file = "server.keys";
constexpr char const* bank_file = "bank.db";
constexpr char const* arbiter_file = "arbiter.db";
constexpr char const* database_file = "database.url";
constexpr char const* former_stores = "before-migration";
constexpr char const* description_file = "arbiter.txt";
constexpr std::string_view restore_the_keys =
    "put back only this file from a backup of any age, since it never changes";

/// Keeps others from creating a server in the folder, for as long as the descriptor lives.
Result<Descriptor> claim_unused(std::filesystem::path const& folder) {
    QUID_CHECK(make_private_folder(folder));
    Descriptor claim(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!claim || ::access(folder.c_str(), W_OK) != 0) {
        return file_error("write to", folder);
    }
    if (flock(claim.get(), LOCK_EX | LOCK_NB) != 0) {
        return fail("another command is setting up {}: wait for it, or choose another --dir", folder.string());
    }
    for (auto const* const name : {bank_file, arbiter_file, catalogue_file, keys_file}) {
        if (exists(folder / name)) {
            return fail("{} already holds {}: serve it, or choose another --dir", folder.string(),
                        name == bank_file        ? "a bank"
                        : name == arbiter_file   ? "an arbiter"
                        : name == catalogue_file ? "a catalogue"
                                                 : "a server's keys");
        }
    }
    return claim;
}

Result<> write_database_url(std::filesystem::path const& folder, store::PostgresUrl const& url) {
    return write_file(folder / database_file, as_bytes(url.text + '\n'), Readers::owner);
}

} // namespace

Result<std::string> public_url(std::string_view typed) {
    QUID_TRY(clean, community::clean_url(trim(typed)));
    QUID_TRY(url, http::Url::parse(clean));
    if (url.endpoint.port == 0) {
        return fail("members need a fixed port: choose one other than 0");
    }
    if (url.endpoint.host == "0.0.0.0" || url.endpoint.host == "::") {
        return fail("members cannot connect to {}: name this server with --url https://HOST:{}", url.endpoint.host,
                    url.endpoint.port);
    }
    return clean;
}

std::string_view name_of(ServerRole role) {
    return role == ServerRole::bank ? "bank" : "arbiter";
}

Result<community::Server> ServerFolder::draw_identity(ServerPlan const& plan) {
    QUID_TRY(url, public_url(plan.url.value_or("https://" + plan.listen.text())));
    keys_.listen = plan.listen.text();
    keys_.tls = http::make_tls_identity(http::Url::parse(url)->endpoint.host);
    QUID_TRY(pin, http::key_pin(keys_.tls.certificate));
    return community::Server{url, {pin.bytes}};
}

Result<> ServerFolder::create(std::optional<store::PostgresUrl> const& database,
                              std::function<Result<>()> const& fill) const {
    auto const claim = claim_unused(folder_);
    if (!claim) {
        return tl::unexpected(claim.error());
    }
    auto const made = [&]() -> Result<> {
        try {
            QUID_CHECK(database ? check_empty(*database) : Result<>());
            // No file is made before this, so a search for primes that is interrupted leaves nothing in the way.
            QUID_CHECK(fill());
            if (has_arbiter()) {
                QUID_CHECK(arbiter::open_store(place(database, arbiter_file)));
            }
            if (database) {
                QUID_CHECK(write_database_url(folder_, *database));
            }
            return write_file(folder_ / keys_file, encode_secret(keys_), Readers::owner);
        } catch (std::exception const& error) {
            return fail("cannot set up {}: {}", folder_.string(), error.what());
        }
    }();
    if (!made) {
        for (std::error_code ignored;
             auto const* const name : {bank_file, arbiter_file, catalogue_file, catalogue_mark_file, database_file}) {
            remove(folder_ / name, ignored);
        }
    }
    return made;
}

Result<> ServerFolder::create_bank(std::filesystem::path const& folder, BankPlan const& plan,
                                   std::function<ecash::BankKeyPair()> const& make_key) {
    ServerFolder made(folder, {ServerRole::bank});
    QUID_TRY(server, made.draw_identity(plan.server));
    if (!plan.arbiter) {
        made.keys_.arbiter = community::ArbiterSecrets::generate();
    }
    bank::Settings const settings{server, plan.arbiter ? *plan.arbiter : made.keys_.arbiter->describe(server),
                                  plan.windows, plan.schedule, plan.standard_price};
    QUID_CHECK(settings.check());
    catalogue::Profile profile;
    catalogue::server::Description const description{plan.name, plan.contact};
    QUID_CHECK(description.apply_to(profile));
    return made.create(plan.server.database, [&]() -> Result<> {
        auto const key = make_key();
        QUID_CHECK(bank::Bank::create(wall_clock(), made.place(plan.server.database, bank_file), settings, key));
        QUID_CHECK(make_catalogue(folder, made.place(plan.server.database, catalogue_file), profile));
        return {};
    });
}

Result<std::filesystem::path> ServerFolder::create_arbiter(std::filesystem::path const& folder,
                                                           ServerPlan const& plan) {
    ServerFolder made(folder, {.role = ServerRole::arbiter, .arbiter = community::ArbiterSecrets::generate()});
    QUID_TRY(server, made.draw_identity(plan));
    auto const description = to_text(made.keys_.arbiter->describe(server));
    QUID_CHECK(made.create(plan.database, [&] {
        return write_file(folder / description_file, as_bytes(description), Readers::everyone);
    }));
    return folder / description_file;
}

Result<ServerFolder> ServerFolder::open(std::filesystem::path const& folder, ServerRole role) {
    auto const file = folder / keys_file;
    if (std::ranges::none_of(std::array{keys_file, bank_file, arbiter_file, database_file},
                             [&](char const* name) { return exists(folder / name); })) {
        return fail("there is no {1} in {0}: name its folder with --dir, or make one with `quid {1} init`",
                    folder.string(), name_of(role));
    }
    if (!exists(file)) {
        return fail_ourselves("{} is missing: {}", file.string(), restore_the_keys);
    }
    QUID_TRY(bytes, read_file(file, 1 << 16));
    auto keys = decode<Keys>(bytes);
    wipe(bytes.data(), bytes.size());
    if (!keys && keys.error().kind == ErrorKind::incompatible) {
        return fail_as_incompatible("{} is from a newer Quid, or damaged: upgrade, or {}", file.string(),
                                    restore_the_keys);
    }
    if (!keys || !http::is_whole(keys->tls) || !http::Endpoint::parse(keys->listen)) {
        return fail_ourselves("{} is damaged: {}", file.string(), restore_the_keys);
    }
    if (keys->role != role) {
        return fail("{} holds no {} of its own: use the `quid {}` commands on it", folder.string(), name_of(role),
                    name_of(keys->role));
    }
    return ServerFolder(folder, std::move(*keys));
}

std::vector<ServerFolder::StoreKind> ServerFolder::store_kinds() const {
    std::vector<StoreKind> kinds;
    if (has_bank()) {
        kinds.push_back({bank_file, bank::schema});
    }
    if (has_arbiter()) {
        kinds.push_back({arbiter_file, arbiter::schema});
    }
    return kinds;
}

std::vector<ServerFolder::StoreKind> ServerFolder::store_kinds_with_catalogue() const {
    auto kinds = store_kinds();
    if (has_bank()) {
        kinds.push_back({catalogue_file, catalogue::server::schema});
    }
    return kinds;
}

Result<store::Place> ServerFolder::place_of(char const* file) const {
    QUID_TRY(url, database());
    return place(url, file);
}

Result<std::optional<store::PostgresUrl>> ServerFolder::database() const {
    auto const file = folder_ / database_file;
    if (!exists(file)) {
        return std::nullopt;
    }
    QUID_TRY(text, read_file(file, 1 << 16));
    auto const url = store::PostgresUrl::parse(as_text(text));
    if (!url) {
        return fail("{}: {}", file.string(), url.error().message);
    }
    return *url;
}

store::Place ServerFolder::place(std::optional<store::PostgresUrl> const& database, char const* file) const {
    return database ? store::Place(*database) : folder_ / file;
}

Result<> ServerFolder::check_empty(store::PostgresUrl const& database) const {
    for (auto const& kind : store_kinds_with_catalogue()) {
        QUID_TRY(opened, store::Database::open(database, kind.schema));
        if (!opened->is_empty()) {
            return fail("the database already holds a {0} store: name an empty one, or drop the schema quid_{0} if an "
                        "interrupted command left it",
                        kind.schema.name);
        }
    }
    return {};
}

Result<> ServerFolder::check_keys(community::Parameters const& parameters) const {
    bool const has_its_arbiter =
        !has_arbiter() || encode(keys_.arbiter->describe(parameters.arbiter.server)) == encode(parameters.arbiter);
    QUID_TRY(pin, http::key_pin(keys_.tls.certificate));
    if (pin.bytes != parameters.bank.pin.bytes || !has_its_arbiter) {
        return fail_ourselves("{} is damaged, or another bank's: {}", (folder_ / keys_file).string(), restore_the_keys);
    }
    return {};
}

Result<OpenStores> ServerFolder::open_stores() const {
    QUID_TRY(url, database());
    if (!url && !exists(folder_ / bank_file) && !exists(folder_ / arbiter_file)) {
        return fail_ourselves("{} is missing, and so is {}: put the stores back from a backup or, if they are in "
                              "PostgreSQL, write its URL to that file",
                              (folder_ / store_kinds().front().file).string(), database_file);
    }
    OpenStores stores{url};
    community::ParametersSource parameters;
    if (has_bank()) {
        QUID_TRY(bank, bank::Bank::open(place(url, bank_file)));
        QUID_CHECK(check_keys(bank->parameters()));
        stores.bank = std::move(bank);
        QUID_TRY(front, BankFront::open(place(url, bank_file)));
        stores.bank_front = std::move(front);
    }
    if (has_bank() && has_arbiter()) {
        // The arbiter reads on a connection of its own, which waits for none of the bank's transactions.
        QUID_TRY(reader, store::Database::open(place(url, bank_file), bank::schema, store::IfMissing::refuse,
                                               store::Checking::none));
        parameters = [source = std::make_shared<bank::BankStore>(std::move(reader))](std::uint32_t after) {
            return source->parameters_after(after, bank::max_parameters_page);
        };
    }
    if (has_arbiter()) {
        QUID_TRY(arbiter, arbiter::Arbiter::open(place(url, arbiter_file), *keys_.arbiter, std::move(parameters)));
        stores.arbiter = std::move(arbiter);
    }
    return stores;
}

Result<OpenStores> ServerFolder::open_stores_to_serve() const {
    constexpr std::size_t further_connections = 7;
    QUID_TRY(stores, open_stores());
    while (stores.bank && stores.database && stores.more_tellers.size() < further_connections) {
        QUID_TRY(teller, bank::Bank::open(*stores.database));
        stores.more_tellers.push_back(std::move(teller));
    }
    return std::move(stores);
}

bank::Bank& OpenStores::teller() const {
    // Each worker keeps to one, so they seldom meet.
    static std::atomic<std::size_t> workers = 0;
    thread_local std::size_t const worker = workers++;
    auto const place = worker % (more_tellers.size() + 1);
    return place == 0 ? *bank : *more_tellers[place - 1];
}

bool ServerFolder::have_moved(OpenStores const& stores) const {
    auto const url = database();
    return !url || *url != stores.database;
}

Result<> ServerFolder::try_writing(std::size_t bytes) const {
    QUID_TRY(url, database());
    // Random, because PostgreSQL compresses.
    Bytes filler(bytes);
    fill_random(filler);
    for (auto const& kind : store_kinds()) {
        QUID_TRY(opened, store::Database::open(place(url, kind.file), kind.schema, store::IfMissing::refuse,
                                               store::Checking::none));
        opened->transact([&] {
            opened->execute("CREATE TABLE trial_write (filler TEXT)");
            opened->execute("INSERT INTO trial_write (filler) VALUES (?)", to_base64(filler));
            opened->execute("DROP TABLE trial_write");
        });
    }
    return {};
}

Result<> ServerFolder::migrate(store::PostgresUrl const& target) const {
    Descriptor const sign(::open((folder_ / keys_file).c_str(), O_RDONLY | O_CLOEXEC));
    if (!sign || flock(sign.get(), LOCK_EX) != 0) {
        return file_error("lock", folder_ / keys_file);
    }
    QUID_TRY(url, database());
    if (url) {
        return fail("the stores of {} are in PostgreSQL already", folder_.string());
    }
    QUID_CHECK(check_empty(target));
    if (has_bank() && !exists(folder_ / catalogue_mark_file)) {
        QUID_CHECK(make_catalogue(folder_, folder_ / catalogue_file, {}));
    }
    // Each store stays locked until the URL is written, which is the moment of the move. A server that then gets to
    // write to an old store sees the URL before it answers.
    auto const kinds = store_kinds_with_catalogue();
    std::function<Result<>(std::size_t)> const move_from = [&](std::size_t next) -> Result<> {
        if (next == kinds.size()) {
            return write_database_url(folder_, target);
        }
        auto const& kind = kinds[next];
        QUID_TRY(source, store::Database::open(folder_ / kind.file, kind.schema, store::IfMissing::refuse));
        QUID_TRY(copy, store::Database::open(target, kind.schema));
        return source->transact([&]() -> Result<> {
            QUID_CHECK(source->copy_to(*copy));
            return move_from(next + 1);
        });
    };
    // Found out before anything is copied, since a copy would be in the way of the next attempt.
    for (auto const& kind : kinds) {
        QUID_CHECK(store::Database::open(folder_ / kind.file, kind.schema, store::IfMissing::refuse));
    }
    QUID_CHECK(move_from(0));
    // Out of the way, so that they are never served again by mistake.
    QUID_CHECK(make_private_folder(folder_ / former_stores));
    for (auto const& kind : kinds) {
        for (std::error_code absent; std::string const suffix : {"", "-wal", "-shm"}) {
            rename(folder_ / (kind.file + suffix), folder_ / former_stores / (kind.file + suffix), absent);
        }
    }
    return {};
}

bool ServerFolder::is_migrating() const {
    Descriptor const sign(::open((folder_ / keys_file).c_str(), O_RDONLY | O_CLOEXEC));
    return sign && flock(sign.get(), LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

Result<> ServerFolder::back_up(std::filesystem::path const& target) const {
    QUID_TRY(url, database());
    return ServerFolder(target, keys_).create(std::nullopt, [&]() -> Result<> {
        for (auto const& kind : store_kinds()) {
            // The copy reads every row, and so gets past damage that spared them all.
            QUID_TRY(source, store::Database::open(place(url, kind.file), kind.schema, store::IfMissing::refuse,
                                                   store::Checking::none));
            QUID_TRY(copy, store::Database::open(target / kind.file, kind.schema));
            QUID_CHECK(source->copy_to(*copy));
        }
        if (has_arbiter()) {
            QUID_TRY(copy, arbiter::open_store(target / arbiter_file));
            copy->mark_as_copy();
        }
        return {};
    });
}

} // namespace quid::services
