// Subscripts, loops and expressions.
#include "quid/zkp/lang/diagnostics.hpp"
#include "quid/zkp/lang/scope.hpp"

namespace quid::zkp {

std::optional<std::int64_t> Scope::index_value(std::string_view name) const {
    for (auto index = indices_.rbegin(); index != indices_.rend(); ++index) {
        if (index->first == name) {
            return index->second;
        }
    }
    return std::nullopt;
}

std::string Scope::indices() const {
    std::string text;
    for (auto const& [name, value] : indices_) {
        text += fmt::format("{}{} = {}", text.empty() ? "" : ", ", name, value);
    }
    return text;
}

std::int64_t Scope::compile_time(syntax::Expression const& written, std::int64_t low, std::int64_t high) {
    std::string trouble = "this depends on a value that is not known yet";
    try {
        if (auto const* value = nodes_.constant_of(expression(written))) {
            if (*value < low || *value > high) {
                refuse_at(written.span, "this must lie between {} and {}", low, high);
            }
            return *value->to_int64();
        }
    } catch (Refusal const& refusal) {
        if (!std::string_view(refusal.what()).ends_with("is not declared")) {
            throw;
        }
        trouble = refusal.what();
    }
    refuse_at(written.span, "{}; an integer is needed at compile time, so define it, as with -D NAME=3", trouble);
}

std::pair<std::int64_t, std::int64_t> Scope::interval(std::vector<syntax::Expression> const& bounds) {
    constexpr std::int64_t limit = 1'000'000'000;
    auto const first = compile_time(bounds[0], -limit, limit);
    auto const last = compile_time(bounds[1], -limit, limit);
    nodes_.spend(static_cast<std::size_t>(std::max<std::int64_t>(last - first + 1, 1)),
                 {bounds[0].span.begin, bounds[1].span.end});
    return {first, last};
}

syntax::Word Scope::spell(syntax::Expression const& name) {
    std::string_view rest = name.name;
    std::string text(rest.substr(0, rest.find('_')));
    for (rest.remove_prefix(text.size()); !rest.empty();) {
        auto const subscript = rest.substr(1, rest.find('_', 1) - 1);
        auto const value = index_value(subscript);
        text += '_';
        text += value ? std::to_string(*value) : std::string(subscript);
        rest.remove_prefix(1 + subscript.size());
    }
    if (!name.operands.empty()) {
        text += std::to_string(compile_time(name.operands.front(), 0, INT32_MAX));
    }
    return {text, name.span};
}

std::vector<syntax::Word> Scope::spell(std::vector<syntax::Names> const& list) {
    std::vector<syntax::Word> words;
    for (auto const& [written, bounds] : list) {
        auto const name = spell(written);
        if (bounds.empty()) {
            nodes_.spend(1, name.span);
            words.push_back(name);
            continue;
        }
        auto const [first, last] = interval(bounds);
        for (auto i = first; i <= last; ++i) {
            words.push_back({fmt::format("{}_{}", name.text, i), name.span});
        }
    }
    return words;
}

NodeId Scope::expression(syntax::Expression const& written, ExponentOf context) {
    using Kind = syntax::Expression::Kind;
    switch (written.kind) {
    case Kind::number:
        return nodes_.constant(written.number, written.span);
    case Kind::name:
        return resolve(spell(written));
    case Kind::negation:
        return nodes_.negation(expression(written.operands[0], context), context, written.span);
    case Kind::chain:
        return chain(written, context);
    case Kind::fold:
        return fold(written, context);
    case Kind::power:
        break;
    }
    auto const base = expression(written.operands[0], context);
    auto const type = nodes_[base].type;
    auto const exponent = expression(written.operands[1], type.is_element() ? ExponentOf(type.group) : std::nullopt);
    return nodes_.power(base, exponent, context, written.span);
}

NodeId Scope::chain(syntax::Expression const& written, ExponentOf context) {
    std::vector<NodeId> operands{expression(written.operands.front(), context)};
    for (std::size_t i = 0; i < written.signs.size(); ++i) {
        auto const operand = expression(written.operands[i + 1], context);
        Span const so_far{written.span.begin, written.operands[i + 1].span.end};
        if (written.signs[i] == '/' && !nodes_[operand].type.is_element()) {
            operands = {nodes_.quotient(nodes_.product(operands, context, so_far), operand, context, so_far)};
        } else if (written.signs[i] == '/') {
            operands.push_back(nodes_.quotient(nodes_.constant(1, so_far), operand, context, so_far));
        } else {
            operands.push_back(written.signs[i] == '-' ? nodes_.negation(operand, context, so_far) : operand);
        }
    }
    bool const adds = written.signs.front() == '+' || written.signs.front() == '-';
    return adds ? nodes_.sum(operands, context, written.span) : nodes_.product(operands, context, written.span);
}

NodeId Scope::fold(syntax::Expression const& written, ExponentOf context) {
    std::vector<NodeId> operands;
    repeat({written.name, written.span}, written.operands,
           [&] { operands.push_back(expression(written.operands[2], context)); });
    return written.signs == "+" ? nodes_.sum(operands, context, written.span)
                                : nodes_.product(operands, context, written.span);
}

} // namespace quid::zkp
