#include "quid/zkp/math/table_budget.hpp"

#include "quid/zkp/math/group.hpp"

#include <atomic>

namespace quid::zkp {
namespace {

std::atomic<std::size_t> table_budget_limit = default_table_budget;
std::atomic<std::size_t> table_budget_used = 0;

} // namespace

void set_table_budget(std::size_t bytes) {
    table_budget_limit = bytes;
}

std::size_t table_bytes_in_use() {
    return table_budget_used;
}

TableShare::~TableShare() {
    table_budget_used -= bytes_;
}

bool TableShare::grow(std::size_t bytes) {
    auto used = table_budget_used.load();
    do {
        if (used + bytes > table_budget_limit) {
            return false;
        }
    } while (!table_budget_used.compare_exchange_weak(used, used + bytes));
    bytes_ += bytes;
    return true;
}

} // namespace quid::zkp
