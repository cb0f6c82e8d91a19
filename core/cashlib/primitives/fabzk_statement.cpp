#include "quid/cashlib/primitives/fabzk_statement.hpp"

#include "generated/programs.hpp"
#include "quid/cashlib/primitives/cl_signature.hpp"

#include <set>

namespace quid::fabzk {
namespace {

using zkp::Element;
using zkp::Integer;
using zkp::subscripted;

Result<zkp::Program> program_for(std::size_t members, std::string name, std::string_view text) {
    static zkp::ProgramCache cache;
    return cache.compile({std::move(name), std::string(text)}, {{"G", group()}}, {{"n", members}});
}

Result<zkp::Program> row_program(Place const& place) {
    return program_for(place.columns.size(), "fabzk_row.zkp", programs::fabzk_row);
}

/// The programs count from 1, and number the digits through the whole row.
std::size_t digit_subscript(std::size_t column, std::size_t digit) {
    return column * digits_in_cell + digit + 1;
}

/// Adds the public values that do not come from the row itself, and returns the columns after it.
std::vector<Column> add_place(zkp::Values& values, Place const& place) {
    std::vector<Column> after;
    after.reserve(place.columns.size());
    for (auto const& column : place.columns) {
        auto const i = after.size() + 1;
        after.push_back({column.key, column.commitments * values.element(subscripted("C", i)),
                         column.tokens * values.element(subscripted("T", i))});
        values.set("pk", i, column.key).set("S", i, after.back().commitments).set("U", i, after.back().tokens);
    }
    values.set("issued", place.issued.units);
    return after;
}

/// Baby steps and giant steps, which together reach every digit.
class DigitSearch {
public:
    DigitSearch() : giant_step_(group().generator(0).pow(-Integer(baby_steps))) {
        auto point = group().generator(1);
        for (auto& mark : marks_) {
            mark = mark_of(point);
            point = point * group().generator(0);
        }
    }

    /// Finds w from h * g^w. The h keeps the walk off the identity, and the walk neither stops early nor skips a mark.
    [[nodiscard]] std::uint64_t find(Element point) const {
        std::uint64_t digit = 0;
        for (std::uint64_t giant = 0; giant < (std::uint64_t{1} << digit_bits); giant += baby_steps) {
            auto const mark = mark_of(point);
            for (std::uint64_t baby = 0; baby < baby_steps; ++baby) {
                auto const difference = mark ^ marks_[baby];
                auto const all_ones_if_equal = ((difference | -difference) >> 63U) - 1;
                digit |= all_ones_if_equal & (giant + baby);
            }
            point = point * giant_step_;
        }
        return digit;
    }

private:
    static constexpr std::size_t baby_steps = 1024;

    /// Eight bytes tell the points apart, since a walk can meet only 2^17 fixed ones.
    static std::uint64_t mark_of(Element const& point) {
        auto bytes = point.bytes();
        auto const mark = Reader(ByteView(bytes).subspan(1)).read<std::uint64_t>();
        wipe(bytes.data(), bytes.size());
        return mark;
    }

    Element giant_step_;
    std::array<std::uint64_t, baby_steps> marks_{};
};

} // namespace

zkp::Group const& group() {
    return primitives::Opening::group();
}

Result<std::vector<Column>> empty_columns(std::span<PublicKey const> members) {
    if (members.empty() || members.size() > max_members) {
        return fail("a ledger has 1 to {} members, not {}", max_members, members.size());
    }
    if (std::set(members.begin(), members.end()).size() != members.size()) {
        return fail("two members have the same key");
    }
    std::vector<Column> columns;
    columns.reserve(members.size());
    for (auto const& member : members) {
        QUID_TRY(key, group().decode(member));
        columns.push_back({key, group().identity(), group().identity()});
    }
    return columns;
}

Result<zkp::Values> seal(std::span<Column const> columns, std::span<Entry const> entries) {
    if (entries.size() != columns.size()) {
        return fail_ourselves("{} entries were given for {} columns", entries.size(), columns.size());
    }
    zkp::Values values;
    for (std::size_t i = 0; i < columns.size(); ++i) {
        values.set("pk", i + 1, columns[i].key).set("u", i + 1, entries[i].change.mod(*group().order()));
        auto rest = entries[i].shown;
        for (std::size_t j = 0; j + 1 < digits_in_cell; ++j) {
            values.set("w", digit_subscript(i, j), rest.mod(Integer::power_of_two(digit_bits)));
            rest = rest >> digit_bits;
        }
        values.set("w", digit_subscript(i, digits_in_cell - 1), rest);
    }
    QUID_TRY(program, program_for(columns.size(), "fabzk_cells.zkp", programs::fabzk_cells));
    QUID_TRY(computed, program.compute(values));
    values.merge(computed);
    return values;
}

Result<Row> prove_row(Place const& place, zkp::Values sealed, SecretKey const& key, zkp::SelfCheck check) {
    auto const pair = [&](std::string_view commitment, std::string_view token, std::size_t i) {
        return Sealed{as_point<Commitment>(sealed.element(subscripted(commitment, i))),
                      as_point<Token>(sealed.element(subscripted(token, i)))};
    };
    Row row{place.previous};
    for (std::size_t i = 0; i < place.columns.size(); ++i) {
        auto& cell = row.cells.emplace_back(Cell{pair("C", "T", i + 1)});
        for (std::size_t j = 0; j < digits_in_cell; ++j) {
            cell.digits[j] = pair("R", "D", digit_subscript(i, j));
        }
    }
    add_place(sealed, place);
    QUID_TRY(program, row_program(place));
    QUID_TRY(proved, program.prove(sealed.set("key", key.exponent), place.previous, check));
    row.proof = std::move(proved.proof);
    return row;
}

Result<std::vector<Column>> verify_row(Place const& place, Row const& row) {
    if (row.previous != place.previous) {
        return fail("the row does not follow the ledger's last row");
    }
    if (row.cells.size() != place.columns.size()) {
        return fail("the row has {} cells, and the ledger {} members", row.cells.size(), place.columns.size());
    }
    zkp::Values values;
    auto const add = [&](std::string_view commitment, std::string_view token, std::size_t i,
                         Sealed const& pair) -> Result<> {
        QUID_TRY(first, group().decode(pair.commitment));
        QUID_TRY(second, group().decode(pair.token));
        values.set(commitment, i, first).set(token, i, second);
        return {};
    };
    for (std::size_t i = 0; i < row.cells.size(); ++i) {
        QUID_CHECK(add("C", "T", i + 1, row.cells[i].change));
        for (std::size_t j = 0; j < digits_in_cell; ++j) {
            QUID_CHECK(add("R", "D", digit_subscript(i, j), row.cells[i].digits[j]));
        }
    }
    auto after = add_place(values, place);
    QUID_TRY(program, row_program(place));
    QUID_CHECK(program.verify(values, row.proof, place.previous));
    return after;
}

Integer decrypt(Cell const& cell, SecretKey const& key) {
    static DigitSearch const search;
    Integer number;
    for (std::size_t j = 0; j < digits_in_cell; ++j) {
        auto const& digit = cell.digits[j];
        auto const point =
            group().product({{group().generator(1), 1},
                             {or_throw(group().decode(digit.commitment)), 1},
                             {or_throw(group().decode(digit.token)), -key.exponent, group().order()->bits()}});
        number = number + (Integer(search.find(point)) << (j * digit_bits));
    }
    return number;
}

} // namespace quid::fabzk
