#include "quid/daemon/services/server_folder.hpp"

#include "quid/base/files.hpp"
#include "quid/base/text.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

namespace quid::services {
namespace {

constexpr char const* keys_file = "server.keys";
constexpr char const* bank_file = "bank.db";
constexpr char const* arbiter_file = "arbiter.db";
constexpr char const* description_file = "arbiter.txt";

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
    for (auto const* const name : {bank_file, arbiter_file, keys_file}) {
        if (exists(folder / name)) {
            return fail("{} already holds {}: serve it, or choose another --dir", folder.string(),
                        name == bank_file      ? "a bank"
                        : name == arbiter_file ? "an arbiter"
                                               : "a server's keys");
        }
    }
    return claim;
}

Result<std::filesystem::path> existing_store(std::filesystem::path const& file) {
    if (!exists(file) || file_size(file) == 0) {
        return fail("{} is missing: put it back from a backup", file.string());
    }
    return file;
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

Result<community::Server> ServerFolder::draw_identity(ServerAddress const& address) {
    QUID_TRY(url, public_url(address.url.value_or("https://" + address.listen.text())));
    keys_.listen = address.listen.text();
    keys_.tls = http::make_tls_identity(http::Url::parse(url)->endpoint.host);
    QUID_TRY(pin, http::key_pin(keys_.tls.certificate));
    return community::Server{url, {pin.bytes}};
}

Result<> ServerFolder::create(std::function<Result<>()> const& fill) const {
    auto const claim = claim_unused(folder_);
    if (!claim) {
        return tl::unexpected(claim.error());
    }
    auto const made = [&]() -> Result<> {
        try {
            QUID_CHECK(fill());
            if (keys_.arbiter) {
                QUID_CHECK(arbiter::open_store(folder_ / arbiter_file));
            }
            return write_file(folder_ / keys_file, encode_secret(keys_), Readers::owner);
        } catch (std::exception const& error) {
            return fail("cannot set up {}: {}", folder_.string(), error.what());
        }
    }();
    if (!made) {
        std::error_code ignored;
        remove(folder_ / bank_file, ignored);
        remove(folder_ / arbiter_file, ignored);
    }
    return made;
}

Result<> ServerFolder::create_bank(std::filesystem::path const& folder, BankPlan const& plan,
                                   std::function<ecash::BankKeyPair()> const& make_key) {
    ServerFolder made(folder, {ServerRole::bank});
    QUID_TRY(server, made.draw_identity(plan.address));
    if (!plan.arbiter) {
        made.keys_.arbiter = community::ArbiterSecrets::generate();
    }
    bank::Settings const settings{server, plan.arbiter ? *plan.arbiter : made.keys_.arbiter->describe(server),
                                  plan.windows};
    QUID_CHECK(settings.check());
    return made.create([&]() -> Result<> {
        QUID_CHECK(bank::Bank::create(folder / bank_file, settings, make_key()));
        return {};
    });
}

Result<std::filesystem::path> ServerFolder::create_arbiter(std::filesystem::path const& folder,
                                                           ServerAddress const& address) {
    ServerFolder made(folder, {.role = ServerRole::arbiter, .arbiter = community::ArbiterSecrets::generate()});
    QUID_TRY(server, made.draw_identity(address));
    auto const description = to_text(made.keys_.arbiter->describe(server));
    QUID_CHECK(
        made.create([&] { return write_file(folder / description_file, as_bytes(description), Readers::everyone); }));
    return folder / description_file;
}

Result<ServerFolder> ServerFolder::open(std::filesystem::path const& folder, ServerRole role) {
    auto const file = folder / keys_file;
    if (!exists(file) && !exists(folder / bank_file) && !exists(folder / arbiter_file)) {
        return fail("there is no {1} in {0}: name its folder with --dir, or make one with `quid {1} init`",
                    folder.string(), name_of(role));
    }
    QUID_TRY(bytes, read_file(file, 1 << 16));
    auto keys = decode<Keys>(bytes);
    wipe(bytes.data(), bytes.size());
    if (!keys) {
        return fail("{} is damaged, or from a newer Quid: put it back from a backup, or upgrade", file.string());
    }
    if (keys->role != role) {
        return fail("{} holds no {} of its own: use the `quid {}` commands on it", folder.string(), name_of(role),
                    name_of(keys->role));
    }
    return ServerFolder(folder, std::move(*keys));
}

Result<std::unique_ptr<bank::Bank>> ServerFolder::open_bank() const {
    if (keys_.role != ServerRole::bank) {
        return nullptr;
    }
    QUID_TRY(file, existing_store(folder_ / bank_file));
    return bank::Bank::open(file);
}

Result<std::unique_ptr<arbiter::Arbiter>> ServerFolder::open_arbiter() const {
    if (!keys_.arbiter) {
        return nullptr;
    }
    QUID_TRY(file, existing_store(folder_ / arbiter_file));
    return arbiter::Arbiter::open(file, *keys_.arbiter);
}

} // namespace quid::services
