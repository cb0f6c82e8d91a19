// A program as it is written.
#pragma once

#include "quid/zkp/lang/lexer.hpp"
#include "quid/zkp/proof/ranges.hpp"

namespace quid::zkp::syntax {

struct Word {
    std::string text;
    Span span;
};

struct Expression {
    enum class Kind {
        number,
        /// With one operand, that is a computed last subscript.
        name,
        negation,
        /// Operands with `signs` between them: + and -, or * and /.
        chain,
        power,
        /// for(name, operand 0 : operand 1, sign, operand 2)
        fold,
    };

    Kind kind;
    Span span;
    std::string name;
    Integer number;
    std::vector<Expression> operands;
    std::string signs;
};

/// x, or x[first:last]
struct Names {
    Expression name;
    std::vector<Expression> bounds;
};

struct Declaration {
    enum class Kind { group, elements, exponents, integers, primes };

    Kind kind;
    Word group;
    std::vector<Names> names;
    std::optional<Expression> length;
    /// For a random number: its lowest value, and the first that is too high.
    std::vector<Expression> interval;
    std::optional<Expression> modulus;
    bool factored = false;
};

struct Sentence {
    enum class Kind { random, assignment, equation, inequality, range, all, any };

    Kind kind;
    Span span;
    std::optional<Declaration> random;
    /// The two sides, or a range's two or three parts in ascending order.
    std::vector<Expression> sides;
    /// For each of a range's signs, whether it excludes equality.
    std::vector<bool> strict;
    std::optional<Word> group;
    std::optional<RangeMethod> method;
    bool signature = false;
    /// The names after "commitment to".
    std::vector<Names> committed;
    /// The parts of `all` and `any`. With an index, one part is repeated from side 0 to side 1.
    std::vector<Sentence> parts;
    std::optional<Word> index;
};

struct Block {
    std::vector<Declaration> given;
    std::vector<Declaration> secrets;
    std::vector<Sentence> sentences;
    /// Their number and their length.
    std::vector<Expression> challenges;
};

struct Tree {
    std::optional<Block> computation;
    std::optional<Block> proof;
};

constexpr std::size_t max_nesting = 64;

[[nodiscard]] Tree parse(std::vector<Token> const& tokens);

} // namespace quid::zkp::syntax
