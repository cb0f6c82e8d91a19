// The names of a program's two blocks, and the meaning of expressions over them.
#pragma once

#include "quid/zkp/lang/nodes.hpp"
#include "quid/zkp/lang/syntax.hpp"

#include <set>

namespace quid::zkp {

/// Each block has its own declarations, but a name that both have is one variable.
enum class BlockKind { computation, proof };

class Scope {
public:
    Scope(Source const& source, Definitions const& definitions, Checked& program, NodeFactory& nodes)
        : source_(source), definitions_(definitions), program_(program), nodes_(nodes) {}

    void enter(BlockKind block) { block_ = block; }

    void declare(syntax::Declaration const& declaration, Variable::Role role);
    /// Declares a variable that the computation block draws or assigns.
    [[nodiscard]] VariableId declare_computed(syntax::Word const& name, Type type);

    [[nodiscard]] GroupId group(syntax::Word const& name) const;
    /// The group of which the proof block declares this name an exponent.
    [[nodiscard]] std::optional<GroupId> exponent_group(std::string_view name) const;
    /// The name with its subscripts filled in.
    [[nodiscard]] syntax::Word spell(syntax::Expression const& name);
    [[nodiscard]] std::vector<syntax::Word> spell(std::vector<syntax::Names> const& list);
    [[nodiscard]] NodeId resolve(syntax::Word const& name);
    [[nodiscard]] NodeId expression(syntax::Expression const& written, ExponentOf context = {});
    /// An integer in [low, high] that is known at compile time.
    [[nodiscard]] std::int64_t compile_time(syntax::Expression const& written, std::int64_t low, std::int64_t high);

    /// Runs `body` with the index at each value between the first two of `bounds`.
    template <class Body>
    void repeat(syntax::Word const& index, std::vector<syntax::Expression> const& bounds, Body const& body) {
        auto const [first, last] = interval(bounds);
        for (auto value = first; value <= last; ++value) {
            indices_.emplace_back(index.text, value);
            body();
            indices_.pop_back();
        }
    }
    /// As in "i = 2, j = 1".
    [[nodiscard]] std::string indices() const;

    void warn_of_unused();
    [[nodiscard]] Definitions const& used_definitions() const { return used_definitions_; }

private:
    struct Binding {
        Node::Op op;
        Type type;
        std::size_t index;
        Span span;
        bool used = false;
    };
    using Bindings = std::map<std::string, Binding, std::less<>>;

    [[nodiscard]] Bindings& bindings(BlockKind block) { return block == BlockKind::proof ? proof_ : computation_; }
    [[nodiscard]] Bindings& other_bindings() { return block_ == BlockKind::proof ? computation_ : proof_; }
    void declare_group(syntax::Declaration const& declaration);
    VariableId declare_variable(syntax::Word const& name, Type type);
    void bind(syntax::Word const& name, Binding const& binding);
    /// Takes a name from the other block, where that cannot turn a secret into a public value by mistake.
    [[nodiscard]] Binding* borrow(syntax::Word const& name);
    [[noreturn]] void refuse_unknown(syntax::Word const& name);
    void warn(Span span, std::string const& message);

    [[nodiscard]] std::optional<std::int64_t> index_value(std::string_view name) const;
    [[nodiscard]] std::pair<std::int64_t, std::int64_t> interval(std::vector<syntax::Expression> const& bounds);
    [[nodiscard]] NodeId chain(syntax::Expression const& written, ExponentOf context);
    [[nodiscard]] NodeId fold(syntax::Expression const& written, ExponentOf context);

    Source const& source_;
    Definitions const& definitions_;
    Checked& program_;
    NodeFactory& nodes_;

    BlockKind block_ = BlockKind::computation;
    Bindings computation_;
    Bindings proof_;
    /// Each x of the proof block's given lists x[a:b].
    std::set<std::string, std::less<>> given_lists_;
    std::vector<std::pair<std::string, std::int64_t>> indices_;
    Definitions used_definitions_;
};

} // namespace quid::zkp
