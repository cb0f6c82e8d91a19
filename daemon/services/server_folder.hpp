// The folder of a bank or a separate arbiter: its keys in `server.keys`, and its stores or their database's URL.
#pragma once

#include "quid/cashlib/arbiter/arbiter.hpp"
#include "quid/cashlib/arbiter/store.hpp"
#include "quid/cashlib/bank/bank.hpp"
#include "quid/daemon/http/tls.hpp"
#include "quid/daemon/http/url.hpp"
#include "quid/daemon/services/bank_front.hpp"

namespace quid::services {

enum class ServerRole : std::uint8_t { bank, arbiter, last = arbiter };

/// "bank" or "arbiter", as in the commands.
[[nodiscard]] std::string_view name_of(ServerRole role);

/// A server's URL as its parameters will hold it. Refuses one at which no member could reach it.
[[nodiscard]] Result<std::string> public_url(std::string_view typed);

struct ServerPlan {
    http::Endpoint listen;
    /// Where members reach the server. By default, at `listen`.
    std::optional<std::string> url;
    /// Without one, the stores are files in the folder.
    std::optional<store::PostgresUrl> database;
};

struct BankPlan {
    ServerPlan server;
    DisputeWindows windows = bank::Settings().windows;
    community::Schedule schedule;
    /// Without one, the bank's server is the arbiter too.
    std::optional<community::ArbiterDescription> arbiter;
    /// The community's, as typed.
    std::string name;
    std::string contact;
    Price standard_price = Price::standard;
};

/// Each part is null where the server has none.
struct OpenStores {
    std::optional<store::PostgresUrl> database;
    std::unique_ptr<bank::Bank> bank;
    std::unique_ptr<arbiter::Arbiter> arbiter;
    std::unique_ptr<BankFront> bank_front;
    /// On PostgreSQL, further connections on which members' orders run side by side.
    std::vector<std::unique_ptr<bank::Bank>> more_tellers;

    /// The bank for a worker's next order.
    [[nodiscard]] bank::Bank& teller() const;
};

class ServerFolder {
public:
    /// `make_key` is slow, so it is called only once everything else is found in order.
    [[nodiscard]] static Result<> create_bank(std::filesystem::path const& folder, BankPlan const& plan,
                                              std::function<ecash::BankKeyPair()> const& make_key);
    /// Returns the file that describes the arbiter to a bank.
    [[nodiscard]] static Result<std::filesystem::path> create_arbiter(std::filesystem::path const& folder,
                                                                      ServerPlan const& plan);
    [[nodiscard]] static Result<ServerFolder> open(std::filesystem::path const& folder, ServerRole role);

    [[nodiscard]] std::filesystem::path const& path() const { return folder_; }
    /// Where the store is now that has this name as a file.
    [[nodiscard]] Result<store::Place> place_of(char const* file) const;
    [[nodiscard]] Result<http::Endpoint> listen() const { return http::Endpoint::parse(keys_.listen); }
    [[nodiscard]] http::TlsIdentity const& tls() const { return keys_.tls; }

    [[nodiscard]] bool has_bank() const { return keys_.role == ServerRole::bank; }
    [[nodiscard]] bool has_arbiter() const { return keys_.arbiter.has_value(); }

    /// A lost store is refused, never begun anew.
    [[nodiscard]] Result<OpenStores> open_stores() const;
    /// For a server.
    [[nodiscard]] Result<OpenStores> open_stores_to_serve() const;
    /// If so, whatever was last done in them may not have moved along, and nobody must be told that it was done.
    [[nodiscard]] bool have_moved(OpenStores const& stores) const;
    /// Writes that many bytes to each store, in a durable transaction that leaves it as it was. A failing store throws.
    [[nodiscard]] Result<> try_writing(std::size_t bytes) const;

    /// Moves the stores from their files into an empty database. Servers may be running, and then follow.
    [[nodiscard]] Result<> migrate(store::PostgresUrl const& target) const;
    [[nodiscard]] bool is_migrating() const;
    /// Makes a new folder that could be served, with each store as it stood at one moment. It holds up no server.
    /// `ServerCatalogue::back_up` adds a bank's catalogue.
    [[nodiscard]] Result<> back_up(std::filesystem::path const& target) const;

private:
    struct Keys {
        ServerRole role{};
        std::string listen;
        http::TlsIdentity tls;
        std::optional<community::ArbiterSecrets> arbiter;

        static auto fields(auto& self) { return std::tie(self.role, self.listen, self.tls, self.arbiter); }
    };

    struct StoreKind {
        char const* file;
        store::Schema const& schema;
    };

    ServerFolder(std::filesystem::path folder, Keys keys) : folder_(std::move(folder)), keys_(std::move(keys)) {}

    /// Draws the TLS key, and says how members will know the server.
    [[nodiscard]] Result<community::Server> draw_identity(ServerPlan const& plan);
    /// Writes the keys and the arbiter's store beside what `fill` makes, or leaves no file behind.
    [[nodiscard]] Result<> create(std::optional<store::PostgresUrl> const& database,
                                  std::function<Result<>()> const& fill) const;
    [[nodiscard]] Result<> check_empty(store::PostgresUrl const& database) const;
    /// That they are the ones that the community knows.
    [[nodiscard]] Result<> check_keys(community::Parameters const& parameters) const;
    /// Those without which the server cannot run.
    [[nodiscard]] std::vector<StoreKind> store_kinds() const;
    [[nodiscard]] std::vector<StoreKind> store_kinds_with_catalogue() const;
    [[nodiscard]] Result<std::optional<store::PostgresUrl>> database() const;
    [[nodiscard]] store::Place place(std::optional<store::PostgresUrl> const& database, char const* file) const;

    std::filesystem::path folder_;
    Keys keys_;
};

} // namespace quid::services
