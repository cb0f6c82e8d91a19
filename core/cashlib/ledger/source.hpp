#pragma once

#include "quid/cashlib/community/parameters.hpp"
#include "quid/cashlib/ledger/row.hpp"

namespace quid::ledger {

struct RowReplyV1 {
    std::uint32_t published = 0;
    std::optional<SignedRowV1> row;

    static auto fields(auto& self) { return std::tie(self.published, self.row); }
};

struct RowReply {
    static constexpr FormatVersion format_version = 2;
    using Previous = RowReplyV1;
    [[nodiscard]] static RowReply upgrade(RowReplyV1 old) {
        return {old.published, old.row ? std::optional(SignedRow::upgrade(std::move(*old.row))) : std::nullopt};
    }

    /// How many rows the ledger has.
    std::uint32_t published = 0;
    std::optional<SignedRow> row;

    static auto fields(auto& self) { return std::tie(self.published, self.row); }
};

/// What an audit reads of a bank. An error means that it showed nothing, and says nothing of its books.
class Source {
public:
    virtual ~Source() = default;

    [[nodiscard]] virtual Result<RowReply> row(std::uint32_t number) = 0;
    /// These three give one page each.
    [[nodiscard]] virtual Result<std::vector<Sheet>> sheets(std::uint32_t row, std::uint32_t first) = 0;
    [[nodiscard]] virtual Result<std::vector<Signed<community::Parameters>>>
    parameters_after(std::uint32_t version) = 0;
    [[nodiscard]] virtual Result<community::FeedPage> feed_after(community::FeedName feed, std::uint64_t length) = 0;
};

} // namespace quid::ledger
