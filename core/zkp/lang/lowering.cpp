#include "quid/zkp/lang/lowering.hpp"

#include "quid/zkp/lang/diagnostics.hpp"
#include "quid/zkp/proof/pinning.hpp"

namespace quid::zkp {
namespace {

class Lowering {
public:
    Lowering(Compiled const& compiled, Evaluator& values, Party party)
        : compiled_(compiled), program_(compiled.program), values_(values), builder_(party, program_.challenges) {}

    Statement run() && {
        for (auto const origin : program_.required) {
            auto const& alternatives = program_.relations[origin].alternatives;
            if (alternatives.empty()) {
                add(0, origin);
                continue;
            }
            auto const choice = builder_.add_choice(alternatives.size(), origin);
            for (std::size_t i = 0; i < alternatives.size(); ++i) {
                std::ranges::for_each(alternatives[i], [&](Origin part) { add(choice.clauses[i], part); });
            }
        }
        std::ranges::for_each(unpinned_integers(builder_.statement()), [this](UnknownId id) { pin(id); });
        return std::move(builder_).finish();
    }

private:
    void add(ClauseId clause, Origin origin) {
        auto const& relation = program_.relations[origin];
        origin_ = origin;
        builder_.work_on(clause, origin);
        if (!proved_.emplace(clause, relation.kind, relation.left, relation.right, relation.group).second) {
            builder_.note("repeats an earlier relation, and shares its proof");
            return;
        }
        locating(relation.span, [&] {
            if (relation.type.is_element()) {
                add_element_relation(relation);
            } else if (!program_.nodes[relation.left].hidden && !program_.nodes[relation.right].hidden) {
                builder_.note("has no secret, so the verifier checks it directly");
                builder_.require(holds_in_public(relation));
            } else {
                add_number_relation(relation, *compiled_.homes[origin]);
            }
        });
    }

    bool holds_in_public(Relation const& relation) {
        auto const& left = values_.number(relation.left);
        auto const& right = values_.number(relation.right);
        if (relation.kind == Relation::Kind::bounded || relation.kind == Relation::Kind::not_negative) {
            return left >= 0 && left <= right;
        }
        auto const order =
            relation.type.is_exponent() ? compiled_.domains[relation.type.group].prime_order() : std::nullopt;
        return (Linear{left - right}.reduced(order) == Linear{}) == (relation.kind == Relation::Kind::equal);
    }

    void add_number_relation(Relation const& relation, GroupId group) {
        auto const& domain = compiled_.domains[group];
        auto left = polynomial(relation.left, group);
        if (relation.kind == Relation::Kind::equal) {
            builder_.require_zero(domain, left - polynomial(relation.right, group));
        } else if (relation.kind == Relation::Kind::unequal) {
            if (!domain.prime_order()) {
                refuse_program("'!=' on secrets needs a group of prime order; for integers, use '<' or '>'");
            }
            std::ignore = builder_.invert(domain, linear(left - polynomial(relation.right, group), group));
        } else {
            auto const value = linear(left, group);
            require_range(builder_, domain, relation.method, value, range_width(relation, value));
        }
    }

    Integer range_width(Relation const& range, Linear const& value) {
        if (range.kind == Relation::Kind::not_negative) {
            return Integer::power_of_two(builder_.statement().bits_of(value)) - 1;
        }
        // An empty range is false. The rest is still built, because a rehearsal's stand-ins may have emptied it.
        auto const& width = values_.number(range.right);
        builder_.require(width >= 0);
        return width >= 0 ? width : 1;
    }

    void add_element_relation(Relation const& relation) {
        auto const group = relation.type.group;
        if (relation.kind == Relation::Kind::unequal) {
            builder_.note("has no secret, so the verifier checks it directly");
            builder_.require(values_.element(relation.left) != values_.element(relation.right));
            return;
        }
        std::map<NodeId, Quadratic> exponents;
        // The side with the secrets keeps its sign, which spares inversions.
        Integer const sign = program_.nodes[relation.right].hidden ? 1 : -1;
        distribute(relation.left, {{-sign}}, exponents);
        distribute(relation.right, {{sign}}, exponents);

        // Any other base may come from the prover, even if the verifier passes it in.
        std::vector<Factor> factors;
        factors.reserve(exponents.size());
        for (auto const& [base, exponent] : exponents) {
            factors.push_back({values_.element(base), linear(exponent, group), name_of(base),
                               relation.signature || program_.nodes[base].op == Node::Op::generator});
        }
        builder_.require_identity(compiled_.domains[group], std::move(factors));
    }

    [[nodiscard]] std::string name_of(NodeId id) const {
        auto const& node = program_.nodes[id];
        if (node.op == Node::Op::generator) {
            return program_.groups[node.type.group].generators.at(node.index);
        }
        return node.op == Node::Op::variable ? program_.variables[node.index].name
                                             : fmt::format("({})", quote(compiled_.source, node.span));
    }

    /// Adds the element raised to `outer`, as exponents of its generators and variables.
    void distribute(NodeId id, Quadratic const& outer, std::map<NodeId, Quadratic>& exponents) {
        auto const& node = program_.nodes[id];
        auto const group = node.type.group;
        auto const& domain = compiled_.domains[group];
        // Where exponents are long and bases need not be told apart, a public product is cheaper as one base.
        bool const stays_whole =
            !node.hidden && !outer.is_constant() && !domain.prime_order() && !domain.binds_integers();
        if (node.op == Node::Op::product && (!stays_whole || node.operands.empty())) {
            std::ranges::for_each(node.operands, [&](NodeId operand) { distribute(operand, outer, exponents); });
        } else if (node.op == Node::Op::power && !stays_whole) {
            distribute(node.operands[0], multiply(outer, polynomial(node.operands[1], group), group), exponents);
        } else {
            spend(outer);
            exponents[id] += outer;
        }
    }

    /// A short text can multiply out to a huge statement.
    void spend(Quadratic const& form) {
        constexpr std::size_t max_words = 1 << 20;
        auto const count = [this](Linear const& part) {
            for (auto const& term : part.terms) {
                words_ += 1 + term.second.bits() / 64;
            }
        };
        count(form.linear);
        for (auto const& [a, b] : form.products) {
            count(a);
            count(b);
        }
        if (words_ > max_words) {
            refuse_program("the exponents multiply out to more than the limit of {} words", max_words);
        }
    }

    [[nodiscard]] Domain const& gate_domain(GroupId group) const {
        return compiled_.domains[group].prime_order() ? compiled_.domains[group] : compiled_.integer_domain(group);
    }

    Linear linear(Quadratic const& form, GroupId group) { return builder_.linearize(gate_domain(group), form); }

    Quadratic multiply(Quadratic const& a, Quadratic const& b, GroupId group) {
        if (a.is_constant() || b.is_constant()) {
            auto product = a.is_constant() ? a.linear.constant * b : b.linear.constant * a;
            product.linear = product.linear.reduced(compiled_.domains[group].prime_order());
            spend(product);
            return product;
        }
        // In this order, because each may send a commitment.
        auto const first = linear(a, group);
        return first * linear(b, group);
    }

    /// The number as a polynomial, modulo the group's order if that is prime.
    Quadratic polynomial(NodeId id, GroupId group) {
        auto const& node = program_.nodes[id];
        if (!node.hidden) {
            require_public_order(node);
            return {{values_.number(id)}};
        }
        return locating(node.span, [&] { return hidden_polynomial(node, group); });
    }

    Quadratic hidden_polynomial(Node const& node, GroupId group) {
        if (node.op == Node::Op::variable) {
            return {secret(node.index)};
        }
        auto result = polynomial(node.operands[0], group);
        if (node.op == Node::Op::power) {
            return raise(result, node.operands[1], group);
        }
        if (node.op == Node::Op::quotient) {
            require_public_order(node);
            if (!node.type.is_exponent() ||
                compiled_.domains[node.type.group].prime_order() != compiled_.domains[group].prime_order()) {
                refuse_program("a secret can be divided only modulo the prime order of the group in which it is used");
            }
            return multiply(result, reciprocal(polynomial(node.operands[1], group), group), group);
        }
        for (auto const operand : std::span(node.operands).subspan(1)) {
            auto const next = polynomial(operand, group);
            result = node.op == Node::Op::sum ? std::move(result) + next : multiply(result, next, group);
        }
        return result;
    }

    void require_public_order(Node const& node) const {
        if (node.op == Node::Op::quotient && node.type.is_exponent() &&
            !compiled_.domains[node.type.group].prime_order()) {
            refuse_at(node.span,
                      "a quotient cannot be proved in {}, whose order the verifier does not know: multiply it out",
                      compiled_.domains[node.type.group].name());
        }
        for (auto const operand : node.hidden ? std::span<NodeId const>() : std::span(node.operands)) {
            require_public_order(program_.nodes[operand]);
        }
    }

    Quadratic reciprocal(Quadratic const& form, GroupId group) {
        auto const& domain = compiled_.domains[group];
        auto const divisor = linear(form, group);
        if (!divisor.is_constant()) {
            return {builder_.invert(domain, divisor)};
        }
        auto const inverse = divisor.constant.inverse_mod(*domain.prime_order());
        if (!inverse) {
            refuse_values("division by zero");
        }
        return {{*inverse}};
    }

    Quadratic raise(Quadratic base, NodeId exponent, GroupId group) {
        if (program_.nodes[exponent].hidden) {
            refuse_program("a number cannot be raised to a secret power; only an element can");
        }
        auto times = polynomial(exponent, group).linear.constant;
        if (times.sign() < 0 && !compiled_.domains[group].prime_order()) {
            refuse_values("an integer is raised to a negative power");
        }
        base = times.sign() < 0 ? reciprocal(base, group) : base;
        times = times.abs();
        Quadratic result{{1}};
        for (auto bit = times.bits(); bit-- > 0;) {
            result = multiply(result, result, group);
            result = times.bit(bit) ? multiply(result, base, group) : result;
        }
        return result;
    }

    /// Each clause has its own copy of a secret. A commitment ties the copies together where that matters.
    Linear secret(VariableId id) {
        auto const clause = builder_.clause();
        if (auto const known = secrets_.find({clause, id}); known != secrets_.end()) {
            return known->second;
        }
        auto const& plan = compiled_.secrets[id];
        auto copy = secrets_[{clause, id}] = new_secret(id);
        if (clause != 0 && plan.spans_clauses()) {
            builder_.work_on(0, origin_);
            auto const original = secret(id);
            builder_.work_on(clause, origin_);
            auto const group = plan.residue_of.value_or(*plan.groups.begin());
            builder_.require_same(plan.residue_of ? compiled_.domains[group]
                                                  : integer_home(group, program_.variables[id].name),
                                  original, copy);
        }
        return copy;
    }

    Linear new_secret(VariableId id) {
        auto const& variable = program_.variables[id];
        auto const& plan = compiled_.secrets[id];
        auto const bits = plan.residue_of ? max_integer_bits : length_of(id);
        Integer value;
        if (builder_.party().proves()) {
            bool usable = plan.used_outside_choices || values_.has_value(id);
            value = usable ? std::get<Integer>(values_.value_of(id)) : 0;
            if (value.bits() > bits && plan.used_outside_choices) {
                refuse_long_secret(id, bits);
            }
            usable = usable && value.bits() <= bits;
            if (!usable && builder_.clause() != 0) {
                builder_.lack_witness();
            }
            value = usable ? value : 0;
        }
        return plan.residue_of
                   ? builder_.add_residue(variable.name, *compiled_.domains[*plan.residue_of].prime_order(), value)
                   : builder_.add_integer(variable.name, bits, value, plan.must_be_integer);
    }

    std::size_t length_of(VariableId id) {
        auto const& plan = compiled_.secrets[id];
        if (program_.variables[id].secret_length || !plan.bounded_by) {
            return program_.variables[id].secret_length.value_or(plan.default_length);
        }
        auto const& range = program_.relations[*plan.bounded_by];
        auto const lowest = polynomial(range.lowest, 0).linear.constant;
        return std::max(lowest.bits(), (lowest + polynomial(range.right, 0).linear.constant).bits()) + 1;
    }

    [[noreturn]] void refuse_long_secret(VariableId id, std::size_t bits) const {
        auto const& variable = program_.variables[id];
        if (auto const range = compiled_.secrets[id].bounded_by; range && !variable.secret_length) {
            throw false_statement(compiled_, *range);
        }
        throw Refusal(Refusal::Fault::values,
                      fmt::format("{} is longer than its {} bits{}", variable.name, bits,
                                  variable.secret_length ? "" : ": declare it as 'integer of length N'"),
                      variable.span);
    }

    [[nodiscard]] Domain const& integer_home(GroupId used_in, std::string_view name) const {
        auto const& domain = compiled_.integer_domain(used_in);
        if (!domain.commits_to_integers()) {
            refuse_program(
                "nothing would show that {} is one integer, because {}: declare it an exponent of one group, "
                "add an RSA group whose factors the prover does not know, or use 'challenges: 128 of length 1'",
                name, domain.why_no_integers());
        }
        return domain;
    }

    void pin(UnknownId id) {
        auto const unknown = builder_.statement().unknowns[id];
        builder_.work_on(unknown.clause, unknown.origin);
        locating(program_.relations[unknown.origin].span, [&] {
            auto const& domain = integer_home(*compiled_.homes[unknown.origin], unknown.name);
            auto const commitment = builder_.commit(domain, {0, {{id, 1}}});
            builder_.note(
                fmt::format("{} shows that {} is an integer, and no fraction", commitment.name, unknown.name));
        });
    }

    Compiled const& compiled_;
    Checked const& program_;
    Evaluator& values_;
    Builder builder_;
    Origin origin_ = 0;
    std::size_t words_ = 0;
    std::map<std::pair<ClauseId, VariableId>, Linear> secrets_;
    std::set<std::tuple<ClauseId, Relation::Kind, NodeId, NodeId, std::optional<GroupId>>> proved_;
};

} // namespace

Statement lower(Compiled const& compiled, Evaluator& values, Party party) {
    return Lowering(compiled, values, party).run();
}

Refusal false_statement(Compiled const& compiled, Origin origin) {
    return {Refusal::Fault::values, fmt::format("the statement is false: {}", compiled.describe(origin)),
            compiled.program.relations[origin].span};
}

} // namespace quid::zkp
