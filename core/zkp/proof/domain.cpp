#include "quid/zkp/proof/domain.hpp"

#include "quid/zkp/refusal.hpp"

namespace quid::zkp {

std::string Domain::why_no_integers() const {
    if (prime_order_) {
        return fmt::format("the order of {} is public", name_);
    }
    if (factored_) {
        return fmt::format("the prover knows the factors of {}", name_);
    }
    if (group_.kind() == GroupKind::rsa_squared) {
        return fmt::format("{} has elements of known order", name_);
    }
    return fmt::format("a commitment in {} needs two generators", name_);
}

CommitmentKey Domain::commitment_key() const {
    if (prime_order_) {
        auto const key = hashed_generators(2);
        return {key[0], key[1]};
    }
    if (!commits_to_integers()) {
        refuse_program("this needs a commitment to an integer, which cannot be sound here because {}",
                       why_no_integers());
    }
    return {group_.generators().front(), group_.generators().back()};
}

std::vector<Element> Domain::hashed_generators(std::size_t count) const {
    std::scoped_lock const lock(mutex_);
    while (hashed_.size() < count) {
        auto element = group_.hash_to_element(fmt::format("quid zkp compiler's generator {}", hashed_.size()));
        hashed_.push_back(hashed_.size() < 2 ? element.with_table() : element);
    }
    return {hashed_.begin(), hashed_.begin() + static_cast<std::ptrdiff_t>(count)};
}

} // namespace quid::zkp
