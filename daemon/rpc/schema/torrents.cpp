#include "quid/daemon/rpc/schema/torrents.hpp"

namespace quid::api {
namespace {

constexpr std::string_view recently_active_word = "recently-active";
constexpr std::string_view all_files_word = "all";

TorrentName read_torrent_name(rpc::Value const& value) {
    // transmission-remote sends -1 where its user named no torrent.
    return value.is_text() ? TorrentName(value.text()) : value.integer(std::numeric_limits<std::int32_t>::min());
}

} // namespace

void TorrentNames::write_to(rpc::Slot slot) const {
    if (recently_active) {
        slot.set_text(recently_active_word);
        return;
    }
    slot.set_empty_list();
    for (auto const& name : names) {
        std::visit([&](auto const& id_or_hash) { write_value(slot.append(), id_or_hash); }, name);
    }
}

void TorrentNames::read_from(rpc::Value const& value) {
    recently_active = value.is_text() && value.text() == recently_active_word;
    if (!recently_active) {
        std::ranges::transform(value.is_list() ? value.items() : std::vector{value}, std::back_inserter(names),
                               read_torrent_name);
    }
}

Selection Selection::all() {
    Selection selection;
    selection.ids_.reset();
    return selection;
}

Selection Selection::recently_active() {
    Selection selection;
    selection.ids_->recently_active = true;
    return selection;
}

std::optional<TorrentNames> Selection::names() const {
    if (id_ && ids_) {
        refuse(&Selection::id_, fmt::format("cannot go with {}", key_of(&Selection::ids_)));
    }
    return id_ ? TorrentNames{{*id_}} : ids_;
}

void FieldList::write_to(rpc::Slot slot) const {
    slot.set_empty_list();
    for (auto const field : *this) {
        slot.append().set_text(field.key());
    }
}

void FieldList::read_from(rpc::Value const& value) {
    for (auto const& key : value.texts()) {
        if (auto const field = TorrentField::named(key); field && std::ranges::count(*this, *field) == 0) {
            push_back(*field);
        }
    }
}

void GetTorrents::write_reply(rpc::Slot slot, TorrentListing const& list) const {
    write_value(slot, TorrentListing{.removed = list.removed});
    auto const rows = slot[key_of(&TorrentListing::torrents)];
    bool const as_table = format == ListFormat::table;
    if (as_table) {
        fields.write_to(rows.append());
    }
    for (auto const& torrent : list.torrents) {
        auto const row = rows.append();
        as_table ? row.set_empty_list() : row.set_empty_object();
        for (auto const field : fields) {
            field.write(as_table ? row.append() : row[field.key()], torrent);
        }
    }
}

void FileSet::write_to(rpc::Slot slot) const {
    is_all ? slot.set_text(all_files_word) : write_value(slot, indices);
}

void FileSet::read_from(rpc::Value const& value) {
    is_all = value.is_text() && value.text() == all_files_word;
    if (!is_all) {
        read_value(value, indices, Reading::change);
        std::ranges::sort(indices);
        indices.erase(std::unique(indices.begin(), indices.end()), indices.end());
    }
}

void TrackerReplacements::write_to(rpc::Slot slot) const {
    slot.set_empty_list();
    for (auto const& [id, url] : urls) {
        slot.append().set_integer(id);
        slot.append().set_text(url);
    }
}

void TrackerReplacements::read_from(rpc::Value const& value) {
    auto const items = value.items(2 * tracker_count.most_items);
    if (items.size() % 2 != 0) {
        value.refuse("must alternate ids and URLs");
    }
    for (std::size_t i = 0; i < items.size(); i += 2) {
        urls.emplace_back(items[i].integer(), items[i + 1].text());
    }
}

} // namespace quid::api
