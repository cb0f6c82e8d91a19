// A ledger of hidden balances after FabZK, in which the paying member makes each row. docs/fabzk.md explains it.
#pragma once

#include "quid/zkp/program.hpp"

namespace quid::fabzk {

/// Each member takes 64 of the 4096 bits that one Bulletproof holds.
constexpr std::size_t max_members = 64;
/// Of an encoded row or genesis. With the most members, either takes about 107 KiB.
constexpr std::size_t max_encoded_size = std::size_t{112} << 10U;
constexpr std::size_t digits_in_cell = 4;

using PublicKey = FixedBytes<struct PublicKeyTag, 33>;
using Commitment = FixedBytes<struct CellCommitmentTag, 33>;
using Token = FixedBytes<struct CellTokenTag, 33>;
/// The SHA-256 of an encoded row or genesis, which covers all rows before it.
using RowId = FixedBytes<struct RowIdTag>;

struct Amount {
    std::uint64_t units = 0;

    auto operator<=>(Amount const&) const = default;
    static auto fields(auto& self) { return std::tie(self.units); }
};

struct SecretKey {
    /// The public key to this power is the generator h.
    zkp::Integer exponent;

    static auto fields(auto& self) { return std::tie(self.exponent); }
};

struct KeyPair {
    PublicKey public_key;
    SecretKey secret_key;
};

[[nodiscard]] KeyPair generate_key();

/// A hidden number. The token lets the column's owner take the blinding off the commitment.
struct Sealed {
    Commitment commitment;
    Token token;

    static auto fields(auto& self) { return std::tie(self.commitment, self.token); }
};

struct Cell {
    Sealed change;
    /// Of the payer's new balance, or of what another member receives. The lowest comes first.
    std::array<Sealed, digits_in_cell> digits;

    static auto fields(auto& self) { return std::tie(self.change, self.digits); }
};

struct Row {
    RowId previous;
    BoundedList<Cell, max_members> cells;
    zkp::Proof proof;

    static auto fields(auto& self) { return std::tie(self.previous, self.cells, self.proof); }
};

/// Names the members, and issues all the credit that the ledger will ever hold.
struct Genesis {
    BoundedList<PublicKey, max_members> members;
    Amount total;
    Row row;

    static auto fields(auto& self) { return std::tie(self.members, self.total, self.row); }
};

/// The inverses of `encode`, which refuse more than `max_encoded_size` bytes unread. They verify nothing.
[[nodiscard]] Result<Row> decode_row(ByteView bytes);
[[nodiscard]] Result<Genesis> decode_genesis(ByteView bytes);

struct Payment {
    PublicKey to;
    Amount amount;
};

/// `shares` lists each member once, the founder too, with its opening balance. Only their total becomes public.
[[nodiscard]] Result<Genesis> found(SecretKey const& founder, std::vector<Payment> const& shares);

struct Column {
    zkp::Element key;
    /// The products of all the column's changes, which so hide its balance.
    zkp::Element commitments;
    zkp::Element tokens;
};

/// What anyone can check, with no secret. It keeps the columns' products, and not the rows.
class Ledger {
public:
    [[nodiscard]] static Result<Ledger> open(Genesis const& genesis);

    /// Verifies the row. One that is refused changes nothing.
    [[nodiscard]] Result<> append(Row const& row);

    /// Two parties with the same head have the same history.
    [[nodiscard]] RowId const& head() const { return head_; }
    [[nodiscard]] std::vector<Column> const& columns() const { return columns_; }

private:
    explicit Ledger(std::vector<Column> columns) : columns_(std::move(columns)) {}

    [[nodiscard]] Result<> advance(Row const& row, Amount issued, RowId const& id);

    std::vector<Column> columns_;
    RowId head_;
};

/// A ledger as one member sees it. The key and the rows are all that it needs.
class Member {
public:
    [[nodiscard]] static Result<Member> open(Genesis const& genesis, SecretKey const& key);

    /// Verifies the row, and reads this member's new balance from it.
    [[nodiscard]] Result<> append(Row const& row);
    /// Makes the next row, which takes effect when it is appended. If another row comes first, pay again.
    [[nodiscard]] Result<Row> pay(std::vector<Payment> const& payments) const;

    [[nodiscard]] Amount balance() const;
    [[nodiscard]] Ledger const& ledger() const { return ledger_; }

private:
    Member(Ledger ledger, SecretKey key, std::size_t place)
        : ledger_(std::move(ledger)), key_(std::move(key)), place_(place) {}

    void read(Row const& row);

    Ledger ledger_;
    SecretKey key_;
    std::size_t place_;
    zkp::Integer balance_;
};

} // namespace quid::fabzk
