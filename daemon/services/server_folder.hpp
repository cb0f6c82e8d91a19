// The folder of a bank or a separate arbiter: its keys in `server.keys`, and its stores.
#pragma once

#include "quid/cashlib/arbiter/arbiter.hpp"
#include "quid/cashlib/bank/bank.hpp"
#include "quid/daemon/http/tls.hpp"
#include "quid/daemon/http/url.hpp"

namespace quid::services {

enum class ServerRole : std::uint8_t { bank, arbiter, last = arbiter };

/// "bank" or "arbiter", as in the commands.
[[nodiscard]] std::string_view name_of(ServerRole role);

/// A server's URL as its parameters will hold it. Refuses one at which no member could reach it.
[[nodiscard]] Result<std::string> public_url(std::string_view typed);

struct ServerAddress {
    http::Endpoint listen;
    /// Where members reach the server. By default, at `listen`.
    std::optional<std::string> url;
};

struct BankPlan {
    ServerAddress address;
    DisputeWindows windows = bank::Settings().windows;
    /// Without one, the bank's server is the arbiter too.
    std::optional<community::ArbiterDescription> arbiter;
};

class ServerFolder {
public:
    /// `make_key` is slow, so it is called only once everything else is found in order.
    [[nodiscard]] static Result<> create_bank(std::filesystem::path const& folder, BankPlan const& plan,
                                              std::function<ecash::BankKeyPair()> const& make_key);
    /// Returns the file that describes the arbiter to a bank.
    [[nodiscard]] static Result<std::filesystem::path> create_arbiter(std::filesystem::path const& folder,
                                                                      ServerAddress const& address);
    [[nodiscard]] static Result<ServerFolder> open(std::filesystem::path const& folder, ServerRole role);

    [[nodiscard]] Result<http::Endpoint> listen() const { return http::Endpoint::parse(keys_.listen); }
    [[nodiscard]] http::TlsIdentity const& tls() const { return keys_.tls; }

    /// Each is null where this server has no such part. A lost store is refused, never begun anew.
    [[nodiscard]] Result<std::unique_ptr<bank::Bank>> open_bank() const;
    [[nodiscard]] Result<std::unique_ptr<arbiter::Arbiter>> open_arbiter() const;

private:
    struct Keys {
        ServerRole role{};
        std::string listen;
        http::TlsIdentity tls;
        std::optional<community::ArbiterSecrets> arbiter;

        static auto fields(auto& self) { return std::tie(self.role, self.listen, self.tls, self.arbiter); }
    };

    ServerFolder(std::filesystem::path folder, Keys keys) : folder_(std::move(folder)), keys_(std::move(keys)) {}

    /// Draws the TLS key, and says how members will know the server.
    [[nodiscard]] Result<community::Server> draw_identity(ServerAddress const& address);
    /// Writes the keys and the arbiter's store beside what `fill` makes, or leaves nothing behind.
    [[nodiscard]] Result<> create(std::function<Result<>()> const& fill) const;

    std::filesystem::path folder_;
    Keys keys_;
};

} // namespace quid::services
