// Accounts for holders of certificates. The bank only keeps the terms: its server understands them, and checks proofs.
#pragma once

#include "quid/cashlib/bank/messages.hpp"

#include <map>

namespace quid::bank {

class BankStore;
class Teller;

inline constexpr char const* gate_schema = R"(
    CREATE TABLE admission (terms BLOB NOT NULL, settings BLOB NOT NULL, pseudonym_kind BLOB NOT NULL);
    CREATE TABLE revocation_lists (source TEXT PRIMARY KEY, digest BLOB NOT NULL, lists BLOB NOT NULL);
    CREATE TABLE admitted (pseudonym BLOB PRIMARY KEY, request BLOB NOT NULL) WITHOUT ROWID;
)";

/// Stands for one holder, or for one blind invite.
using AdmissionToken = FixedBytes<struct AdmissionTokenTag>;

/// Under which its account's invite is stored.
[[nodiscard]] Digest invite_of(AdmissionToken const& token);

struct Admission {
    /// The parameters hold their hash.
    Bytes terms;
    /// What only the server may know.
    SecretBytes settings;
    /// It cannot change once somebody has been admitted, since that one would get a second account.
    Digest pseudonym_kind;
};

/// By where they come from.
using RevocationLists = std::map<std::string, Bytes>;

class Gate {
public:
    Gate(Bank& bank, BankStore& store, Teller& teller) : bank_(bank), store_(store), teller_(teller) {}

    /// These two publish a version of the parameters.
    [[nodiscard]] Result<> open(Admission const& admission, RevocationLists const& lists,
                                std::optional<SigningKey> const& root);
    [[nodiscard]] Result<> close(std::optional<SigningKey> const& root);

    /// The last that was opened, even if the gate is closed now.
    [[nodiscard]] std::optional<Admission> last();
    /// Whether the parameters name these terms.
    [[nodiscard]] bool is_open_on(Admission const& admission);
    [[nodiscard]] RevocationLists lists();
    /// It does nothing if the operator has put other lists in the place of `before` meanwhile.
    void update_lists(std::string const& source, Bytes const& before, Bytes const& lists);
    /// It changes with the terms and the lists.
    [[nodiscard]] Digest edition();

    /// Opens the token's one account, and answers as for a join. The request's code does not count.
    [[nodiscard]] Reply admit(Instant now, AdmissionToken const& token, Credits credit, JoinRequest const& request);
    /// Whether this is the token's one request for a blind invite.
    [[nodiscard]] bool allows_invite(AdmissionToken const& token, Digest const& request);

private:
    [[nodiscard]] Result<> publish(std::optional<Digest> const& terms, std::optional<SigningKey> const& root);

    Bank& bank_;
    BankStore& store_;
    Teller& teller_;
};

} // namespace quid::bank
