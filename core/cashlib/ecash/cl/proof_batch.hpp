// Checks many proofs of one program together, under whichever bank keys they name.
#pragma once

#include "quid/cashlib/ecash/cl/groups.hpp"

#include <map>

namespace quid::ecash::cl {

class ProofBatch {
public:
    struct Item {
        zkp::Values inputs;
        zkp::Proof proof;
        Digest context;
    };

    explicit ProofBatch(zkp::Program KeyGroup::* program) : program_(program) {}

    /// An error stands for an item that could not be read, and becomes its verdict.
    void add(BankKey const& key, Result<Item> item);
    /// One verdict for each item, in their order. `what` names an item for users.
    [[nodiscard]] std::vector<Result<>> verify(std::string_view what);

private:
    zkp::Program KeyGroup::* program_;
    std::vector<Result<>> verdicts_;
    /// By their places.
    std::map<std::shared_ptr<KeyGroup const>, std::map<std::size_t, Item>> items_;
};

} // namespace quid::ecash::cl
