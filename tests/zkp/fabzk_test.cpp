#include "fixtures.hpp"

#include "quid/cashlib/primitives/fabzk_statement.hpp"
#include "quid/zkp/proof/bulletproof.hpp"

#include <bit>
#include <set>

namespace quid::fabzk {
namespace {

using quid::test::must;
using quid::test::require_refused;
using zkp::Integer;

constexpr auto false_proof = "the proof is not valid";
constexpr auto consistency = "h^d_i";

/// Mallory has the first column and Bob the second, with 100 each. She founded the ledger, and kept all its secrets.
struct FabzkFixture {
    struct Founding {
        KeyPair mallory = generate_key();
        KeyPair bob = generate_key();
        std::vector<PublicKey> members{mallory.public_key, bob.public_key};
        std::vector<Column> columns = must(empty_columns(members));
        zkp::Values secrets = must(seal(columns, std::vector<Entry>{{100, 100}, {100, 100}}));
        Genesis genesis{members, {200}, must(prove_row({columns, {}, {200}}, secrets, mallory.secret_key))};
        Ledger ledger = must(Ledger::open(genesis));
    };
    static Founding const& founding() {
        static Founding const made;
        return made;
    }

    [[nodiscard]] Place place() const { return {ledger.columns(), ledger.head(), {}}; }
    [[nodiscard]] zkp::Values cells(Entry const& hers, Entry const& his) const {
        return must(seal(ledger.columns(), std::array{hers, his}));
    }
    /// Mallory pays Bob 10.
    [[nodiscard]] zkp::Values honest_cells() const { return cells({-10, 90}, {10, 10}); }
    [[nodiscard]] Row prove(zkp::Values const& values) const { return must(prove_row(place(), values, key)); }

    /// Blinds Bob's change so that the product of his tokens becomes the identity.
    void cancel_bobs_blinding(zkp::Values& values) const {
        auto const r = -founding().secrets.integer("r_2");
        values.set("r_2", r)
            .set("C_2", g.pow(values.integer("u_2")) * h.pow(r))
            .set("T_2", ledger.columns()[1].key.pow(r));
    }

    void require_row_refused(Row const& row, std::string_view reason) {
        auto const before = ledger;
        require_refused(ledger.append(row), reason);
        REQUIRE(ledger.head() == before.head());
        REQUIRE(ledger.columns()[0].commitments == before.columns()[0].commitments);
    }

    /// The cheater goes on with a proof although `relation` is false, and the ledger refuses it.
    void require_caught(zkp::Values const& values, std::string_view relation) {
        require_row_refused(prove(values), false_proof);
        require_refused(prove_row(place(), values, key, zkp::SelfCheck::on), relation);
    }

    Ledger ledger = founding().ledger;
    SecretKey key = founding().mallory.secret_key;
    zkp::Element g = group().generator(0);
    zkp::Element h = group().generator(1);
};

} // namespace

TEST_CASE("FabZK: members follow their balances from the rows alone") {
    std::array const keys{generate_key(), generate_key(), generate_key()};
    constexpr auto most = std::numeric_limits<std::uint64_t>::max();
    auto const genesis = must(decode_genesis(encode(must(found(
        keys[1].secret_key, {{keys[0].public_key, {most}}, {keys[1].public_key, {0}}, {keys[2].public_key, {0}}})))));
    std::vector<Member> members;
    members.reserve(keys.size());
    for (auto const& key : keys) {
        members.push_back(must(Member::open(genesis, key.secret_key)));
    }
    std::set<std::size_t> sizes;
    auto const pay = [&](std::size_t payer, std::vector<Payment> const& payments, std::array<std::uint64_t, 3> after) {
        auto const bytes = encode(must(members[payer].pay(payments)));
        sizes.insert(bytes.size());
        for (std::size_t i = 0; i < members.size(); ++i) {
            must(members[i].append(must(decode_row(bytes))));
            REQUIRE(members[i].balance().units == after[i]);
            REQUIRE(members[i].ledger().head() == members[0].ledger().head());
        }
    };
    // Its digits lie on both sides of the search's giant steps.
    constexpr std::uint64_t price = 0xfc00'0001'0400'03ff;
    pay(0, {{keys[1].public_key, {price}}, {keys[2].public_key, {most - price}}}, {0, price, most - price});
    pay(2, {{keys[1].public_key, {3}}, {keys[2].public_key, {9}}, {keys[1].public_key, {4}}},
        {0, price + 7, most - price - 7});
    pay(1, {}, {0, price + 7, most - price - 7});
    REQUIRE(sizes.size() == 1);

    require_refused(members[0].pay({{keys[1].public_key, {1}}}), "more than the balance");
    require_refused(members[1].pay({{keys[0].public_key, {most}}, {keys[2].public_key, {2}}}), "more than the balance");
    require_refused(members[1].pay({{generate_key().public_key, {1}}}), "not a member");
    require_refused(Member::open(genesis, generate_key().secret_key), "not a member's");
    require_refused(Member::open(genesis, {0}), "out of range");
}

TEST_CASE_METHOD(FabzkFixture, "FabZK: a row can neither make nor destroy credit") {
    require_caught(cells({-10, 90}, {11, 11}), "issued =");
    require_caught(cells({-10, 90}, {9, 9}), "issued =");
    require_row_refused(must(prove_row({ledger.columns(), ledger.head(), {5}}, cells({5, 5}, {0, 0}), key)),
                        false_proof);
    // The sum is right, and the commitment holds more than it says.
    require_caught(cells({50, 150}, {0, 0}).set("u_1", 0), "C_i = g^u_i");
}

TEST_CASE_METHOD(FabzkFixture, "FabZK: a member cannot pay more than it has") {
    require_caught(cells({-101, -1}, {101, 101}), "range");
    require_caught(cells({-101, 0}, {101, 101}), consistency);
    // The digits hold -1, and the range proof is about others.
    require_caught(cells({-101, -1}, {101, 101}).set("w_4", 0), "R_j = g^w_j");
    must(ledger.append(prove(cells({-100, 0}, {100, 100}))));
}

TEST_CASE_METHOD(FabzkFixture, "FabZK: amounts do not wrap around the order") {
    auto const minus_ten = *group().order() - 10;
    require_caught(cells({10, 110}, {minus_ten, minus_ten}), "range");
    auto const half = *group().order() / 2;
    require_caught(cells({half + 1, half + 1}, {half, half}), "range");
}

TEST_CASE_METHOD(FabzkFixture, "FabZK: only a column's key can take from it") {
    require_caught(cells({10, 110}, {-10, 10}), consistency);
    // She knows his balance, and shows the right one.
    auto theft = cells({10, 10}, {-10, 90});
    require_caught(theft, consistency);
    // Now any key opens his column's product.
    cancel_bobs_blinding(theft);
    require_caught(theft, consistency);

    key = founding().bob.secret_key;
    must(ledger.append(prove(theft)));
}

TEST_CASE_METHOD(FabzkFixture, "FabZK: a token must match its commitment") {
    // This one would make her column open to 1000 more than it holds.
    auto inflated = cells({-600, 500}, {600, 600});
    auto const shift = g.pow(-1000 * key.exponent.inverse_mod(*group().order()).value());
    require_caught(inflated.set("T_1", inflated.element("T_1") * shift), "T_i = pk_i^r_i");
    // With these, Bob could never again prove his balance, or would not learn it.
    auto frozen = honest_cells();
    require_caught(frozen.set("T_2", frozen.element("T_2") * h), "T_i = pk_i^r_i");
    auto unreadable = honest_cells();
    require_caught(unreadable.set("D_5", unreadable.element("D_5") * h), "D_j = pk_i^s_j");
}

TEST_CASE_METHOD(FabzkFixture, "FabZK: a payer cannot leave a payee unable to spend") {
    require_caught(cells({-10, 90}, {10, 0}), consistency);

    // The digits add up to 10, but the payee's search would find neither.
    auto values = honest_cells();
    values.set("w_5", 10 + 65536).set("R_5", values.element("R_5") * g.pow(65536));
    values.set("w_6", -1).set("R_6", values.element("R_6") / g);
    require_caught(values, "range");

    values = honest_cells();
    cancel_bobs_blinding(values);
    auto bob = must(Member::open(founding().genesis, founding().bob.secret_key));
    must(bob.append(prove(values)));
    REQUIRE(bob.ledger().columns()[1].tokens.is_identity());
    REQUIRE(bob.balance().units == 110);
    must(bob.append(must(bob.pay({{founding().mallory.public_key, {110}}}))));
    REQUIRE(bob.balance().units == 0);
}

TEST_CASE_METHOD(FabzkFixture, "FabZK: a stranger cannot add even a row that moves nothing") {
    key = generate_key().secret_key;
    require_caught(cells({0, 0}, {0, 0}), "h = pk_i^m_i");
}

TEST_CASE_METHOD(FabzkFixture, "FabZK: a row fits one place in one ledger") {
    // The same columns, after another history.
    auto moved = must(prove_row({ledger.columns(), RowId{{1}}, {}}, honest_cells(), key));
    moved.previous = ledger.head();
    require_row_refused(moved, false_proof);

    auto const all_she_has = cells({-100, 0}, {100, 100});
    auto row = prove(all_she_has);
    must(ledger.append(row));
    require_row_refused(row, "does not follow");
    row.previous = ledger.head();
    require_row_refused(row, false_proof);
    // The right place, and the balance that she had before.
    require_row_refused(must(prove_row({founding().ledger.columns(), ledger.head(), {}}, all_she_has, key)),
                        false_proof);
}

TEST_CASE_METHOD(FabzkFixture, "FabZK: a row that was altered is refused") {
    auto const row = prove(honest_cells());
    auto const refuse = [&](std::string_view reason, auto const& alter) {
        auto altered = row;
        alter(altered);
        require_row_refused(altered, reason);
    };
    refuse(false_proof, [](Row& it) { std::swap(it.cells[0], it.cells[1]); });
    refuse(false_proof, [](Row& it) { std::swap(it.cells[1].digits[0], it.cells[1].digits[3]); });
    refuse(false_proof, [](Row& it) { it.proof.bytes.back() ^= 1U; });
    refuse("proof", [](Row& it) { it.proof.bytes.push_back(0); });
    refuse("proof", [](Row& it) { it.proof.bytes.pop_back(); });
    refuse("1 cells", [](Row& it) { it.cells.pop_back(); });
    refuse("identity", [](Row& it) { it.cells[1].change.token = {}; });
    must(ledger.append(row));

    auto bytes = encode(row);
    bytes.push_back(0);
    require_refused(decode_row(bytes), "malformed");
    auto large = row;
    large.cells.resize(max_members + 1);
    require_refused(decode_row(encode(large)), "malformed");
    large = row;
    large.proof.bytes.resize(max_encoded_size);
    require_refused(decode_row(encode(large)), "over the limit");
    require_refused(decode_genesis(encode(Genesis{{}, {}, large})), "over the limit");
}

TEST_CASE_METHOD(FabzkFixture, "FabZK: a genesis issues exactly its total, to the members that it names") {
    auto const& members = founding().members;
    auto const forged = [&](Entry const& hers, Entry const& his, Amount total) {
        auto const& columns = founding().columns;
        auto const row = must(prove_row({columns, {}, total}, must(seal(columns, std::array{hers, his})), key));
        return Ledger::open({members, total, row});
    };
    require_refused(forged({101, 101}, {100, 100}, {200}), false_proof);
    require_refused(forged({-1, -1}, {201, 201}, {200}), false_proof);

    auto const& row = founding().genesis.row;
    require_refused(Ledger::open({members, {199}, row}), false_proof);
    require_refused(Ledger::open({{members[0], generate_key().public_key}, {200}, row}), false_proof);
    require_refused(Ledger::open({{members[0], members[0]}, {200}, row}), "same key");
    require_refused(Ledger::open({{members[0], PublicKey{}}, {200}, row}), "identity");
    require_refused(Ledger::open({{}, {200}, row}), "1 to 64 members");

    constexpr Amount half{std::uint64_t{1} << 63U};
    require_refused(found(key, {{members[0], half}, {members[1], half}}), "less than 2^64");
    require_refused(found(key, {{members[1], half}}), "not a member's");
}

TEST_CASE_METHOD(FabzkFixture, "FabZK: the most members fit the limits, and one more is refused") {
    std::vector<Payment> shares{{founding().mallory.public_key, {7}}};
    auto const smallest = must(found(key, shares));
    REQUIRE(must(Member::open(smallest, key)).balance().units == 7);

    // The largest takes seconds to prove. Each member adds the same, and each doubling two points of the Bulletproof.
    auto const doubling = 2 * group().element_size();
    auto const member = encode(founding().genesis).size() - encode(smallest).size() - doubling;
    auto const doublings = std::bit_width(max_members - 1);
    REQUIRE(encode(smallest).size() + (max_members - 1) * member + doublings * doubling <= max_encoded_size);
    REQUIRE(max_members * digits_in_cell * digit_bits <= zkp::max_bulletproof_bits);

    while (shares.size() <= max_members) {
        shares.push_back({generate_key().public_key, {1}});
    }
    require_refused(found(key, shares), "1 to 64 members");
}

} // namespace quid::fabzk
