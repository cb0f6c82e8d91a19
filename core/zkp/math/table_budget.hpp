#pragma once

#include <cstddef>

namespace quid::zkp {

/// One table's part of the process's budget, which it gives back when it goes.
class TableShare {
public:
    TableShare() = default;
    TableShare(TableShare const&) = delete;
    TableShare& operator=(TableShare const&) = delete;
    ~TableShare();

    /// False if the budget has no room.
    [[nodiscard]] bool grow(std::size_t bytes);

private:
    std::size_t bytes_ = 0;
};

} // namespace quid::zkp
