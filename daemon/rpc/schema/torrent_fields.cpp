#include "quid/daemon/rpc/schema/torrent_fields.hpp"

namespace quid::api {
namespace {

struct FieldTable {
    struct Row {
        std::string_view key;
        std::size_t member_number;
        std::function<void(rpc::Slot, TorrentFields const&)> write;
    };

    std::vector<Row> rows;

    /// An alias follows the key that it stands for.
    void operator()(std::string_view key, auto member, Rule const& rule = {}) {
        rows.push_back(
            {key, rule.is_alias ? rows.back().member_number : rows.size(),
             [member](rpc::Slot slot, TorrentFields const& torrent) { write_value(slot, torrent.*member); }});
    }
};

std::vector<FieldTable::Row> const& field_rows() {
    static auto const rows = [] {
        FieldTable table;
        TorrentFields::keys(table);
        return table.rows;
    }();
    return rows;
}

} // namespace

std::optional<TorrentField> TorrentField::named(std::string_view key) {
    auto const& rows = field_rows();
    auto const row = std::ranges::find(rows, key, &FieldTable::Row::key);
    return row == rows.end() ? std::nullopt : std::optional(TorrentField(static_cast<std::size_t>(row - rows.begin())));
}

std::string_view TorrentField::key() const {
    return field_rows()[row_].key;
}

std::size_t TorrentField::member_number() const {
    return field_rows()[row_].member_number;
}

void TorrentField::write(rpc::Slot slot, TorrentFields const& torrent) const {
    field_rows()[row_].write(slot, torrent);
}

} // namespace quid::api
