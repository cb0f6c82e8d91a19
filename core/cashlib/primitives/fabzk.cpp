#include "quid/cashlib/primitives/fabzk.hpp"

#include "quid/cashlib/primitives/fabzk_statement.hpp"

namespace quid::fabzk {
namespace {

using zkp::Integer;

template <class T>
Result<T> decode_within_limit(ByteView bytes) {
    if (bytes.size() > max_encoded_size) {
        return fail("a row has {} bytes, which is over the limit of {}", bytes.size(), max_encoded_size);
    }
    return decode<T>(bytes);
}

template <class T>
RowId id_of(T const& row) {
    return {sha256(encode(row)).bytes};
}

/// For a number that is known to fit.
Amount to_amount(Integer const& number) {
    auto const bytes = number.to_bytes(sizeof(Amount::units));
    return Reader(bytes).read<Amount>();
}

Result<PublicKey> public_key_of(SecretKey const& key) {
    auto const& order = *group().order();
    if (key.exponent <= 0 || key.exponent >= order) {
        return fail("the secret key is out of range");
    }
    return as_point<PublicKey>(group().generator(1).pow_secret(key.exponent.inverse_mod(order).value(), order.bits()));
}

Result<std::size_t> place_of(SecretKey const& key, std::span<PublicKey const> members) {
    QUID_TRY(public_key, public_key_of(key));
    auto const member = std::ranges::find(members, public_key);
    if (member == members.end()) {
        return fail("the key is not a member's");
    }
    return static_cast<std::size_t>(member - members.begin());
}

} // namespace

KeyPair generate_key() {
    SecretKey const key{Integer::random_below(*group().order() - 1) + 1};
    return {or_throw(public_key_of(key)), key};
}

Result<Row> decode_row(ByteView bytes) {
    return decode_within_limit<Row>(bytes);
}

Result<Genesis> decode_genesis(ByteView bytes) {
    return decode_within_limit<Genesis>(bytes);
}

Result<Genesis> found(SecretKey const& founder, std::vector<Payment> const& shares) {
    Genesis genesis;
    std::vector<Entry> entries;
    entries.reserve(shares.size());
    Integer total;
    for (auto const& share : shares) {
        genesis.members.push_back(share.to);
        entries.push_back({share.amount.units, share.amount.units});
        total = total + share.amount.units;
    }
    if (total.bits() > digits_in_cell * digit_bits) {
        return fail("the shares must add up to less than 2^64");
    }
    genesis.total = to_amount(total);
    QUID_TRY(columns, empty_columns(genesis.members));
    QUID_CHECK(place_of(founder, genesis.members));
    QUID_TRY(sealed, seal(columns, entries));
    QUID_TRY(row, prove_row({columns, {}, genesis.total}, std::move(sealed), founder));
    genesis.row = std::move(row);
    return genesis;
}

Result<Ledger> Ledger::open(Genesis const& genesis) {
    QUID_TRY(columns, empty_columns(genesis.members));
    Ledger ledger(std::move(columns));
    QUID_CHECK(ledger.advance(genesis.row, genesis.total, id_of(genesis)));
    return ledger;
}

Result<> Ledger::append(Row const& row) {
    return advance(row, {}, id_of(row));
}

Result<> Ledger::advance(Row const& row, Amount issued, RowId const& id) {
    QUID_TRY(after, verify_row({columns_, head_, issued}, row));
    columns_ = std::move(after);
    head_ = id;
    return {};
}

Result<Member> Member::open(Genesis const& genesis, SecretKey const& key) {
    QUID_TRY(place, place_of(key, genesis.members));
    QUID_TRY(ledger, Ledger::open(genesis));
    Member member(std::move(ledger), key, place);
    member.read(genesis.row);
    return member;
}

Result<> Member::append(Row const& row) {
    QUID_CHECK(ledger_.append(row));
    read(row);
    return {};
}

// The digits are the new balance if they open the column's product. Otherwise the proof says that they are the change.
void Member::read(Row const& row) {
    auto const shown = decrypt(row.cells[place_], key_);
    auto const& column = ledger_.columns()[place_];
    auto const bits = group().order()->bits();
    auto const opened = group().product({{group().generator(0), shown, bits}, {column.tokens, key_.exponent, bits}});
    bool const is_change = !equal_secrets(opened.bytes(), column.commitments.bytes());
    balance_ = balance_ * is_change + shown;
}

Result<Row> Member::pay(std::vector<Payment> const& payments) const {
    auto const& columns = ledger_.columns();
    // Every column goes through the same steps, whether it pays, is paid or stands by.
    std::vector<Entry> entries(columns.size());
    Integer total;
    for (auto const& payment : payments) {
        bool has_payee = false;
        for (std::size_t i = 0; i < columns.size(); ++i) {
            bool const is_payee = equal_secrets(columns[i].key.bytes(), payment.to);
            entries[i].change = entries[i].change + Integer(payment.amount.units) * is_payee;
            has_payee |= is_payee;
        }
        if (!has_payee) {
            return fail("a payee is not a member");
        }
        total = total + payment.amount.units;
    }
    if (total > balance_) {
        return fail("the payments come to more than the balance");
    }
    for (std::size_t i = 0; i < columns.size(); ++i) {
        Integer const is_payer = i == place_;
        entries[i].change = entries[i].change - total * is_payer;
        entries[i].shown = entries[i].change + balance_ * is_payer;
    }
    QUID_TRY(sealed, seal(columns, entries));
    return prove_row({columns, ledger_.head(), {}}, std::move(sealed), key_);
}

Amount Member::balance() const {
    return to_amount(balance_);
}

} // namespace quid::fabzk
