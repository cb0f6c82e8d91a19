// The requests that look at a torrent, say what it costs, add it, or make one.
#pragma once

#include "quid/daemon/rpc/schema/torrents.hpp"

namespace quid::api {

struct TorrentSource {
    /// A magnet link, an info hash, a URL, or an absolute path on the daemon's machine.
    std::optional<std::string> filename;
    /// A .torrent file in base64. It goes before `filename`.
    std::optional<std::string> metainfo;
    /// For a URL.
    std::optional<std::string> cookies;

    static constexpr void keys(auto& key) {
        key("filename", &TorrentSource::filename);
        key("metainfo", &TorrentSource::metainfo, nullable);
        key("cookies", &TorrentSource::cookies);
    }
};

struct TorrentSummary {
    std::int64_t id = 0;
    std::string name;
    std::string hash;

    static constexpr void keys(auto& key) {
        key("id", &TorrentSummary::id);
        key("name", &TorrentSummary::name);
        key("hashString", &TorrentSummary::hash);
    }
};

/// One of the two is set.
struct AddedTorrent {
    std::optional<TorrentSummary> added;
    std::optional<TorrentSummary> duplicate;

    [[nodiscard]] TorrentSummary torrent() const { return added.value_or(duplicate.value_or(TorrentSummary())); }

    static constexpr void keys(auto& key) {
        key("torrent-added", &AddedTorrent::added);
        key("torrent-duplicate", &AddedTorrent::duplicate);
    }
};

struct AddTorrent {
    static constexpr Method<AddedTorrent> method{"torrent-add"};
    TorrentSource source;
    Choices choices;
    std::optional<std::string> folder;
    std::optional<bool> paused;

    static constexpr void keys(auto& key) {
        key.merge(&AddTorrent::source);
        key.merge(&AddTorrent::choices);
        key("download-dir", &AddTorrent::folder, nullable);
        key("paused", &AddTorrent::paused);
    }
};

struct InspectedFile {
    std::string path;
    std::int64_t size = 0;

    static constexpr void keys(auto& key) {
        key("path", &InspectedFile::path);
        key("size", &InspectedFile::size);
    }
};

/// What a paid torrent says of its sale.
struct SaleTerms {
    std::string community;
    std::int64_t price = 0;
    /// Of all its files, at that price.
    std::int64_t cost = 0;

    static constexpr void keys(auto& key) {
        key("community", &SaleTerms::community);
        key("price", &SaleTerms::price);
        key("cost", &SaleTerms::cost);
    }
};

/// What a magnet link that names a community says.
struct LinkTerms {
    std::string community;
    std::int64_t price = 0;

    static constexpr void keys(auto& key) {
        key("community", &LinkTerms::community);
        key("price", &LinkTerms::price);
    }
};

/// What a .torrent file tells and a magnet link does not.
struct MetainfoFacts {
    std::int64_t pieces = 0;
    std::int64_t piece_size = 0;
    bool is_private = false;
    std::string comment;
    bool paid = false;
    std::optional<SaleTerms> sale;

    static constexpr void keys(auto& key) {
        key("pieces", &MetainfoFacts::pieces);
        key("piece_size", &MetainfoFacts::piece_size);
        key("private", &MetainfoFacts::is_private);
        key("comment", &MetainfoFacts::comment);
        key("paid", &MetainfoFacts::paid);
        key.merge(&MetainfoFacts::sale);
    }
};

struct Inspection {
    std::string name;
    std::int64_t size = 0;
    std::string hash;
    std::string hash_v2;
    std::string magnet;
    std::vector<InspectedFile> files;
    std::vector<std::string> trackers;
    std::optional<MetainfoFacts> facts;
    std::optional<LinkTerms> link_terms;
    /// Whether the daemon has the torrent already. `quid inspect` asks none.
    std::optional<bool> duplicate;
    /// The .torrent file that a URL gave, in base64. Later requests can send it, since a URL may work only once.
    std::optional<std::string> metainfo;

    static constexpr void keys(auto& key) {
        key("name", &Inspection::name);
        key("size", &Inspection::size);
        key("hash", &Inspection::hash);
        key("hash_v2", &Inspection::hash_v2);
        key("magnet", &Inspection::magnet);
        key("files", &Inspection::files);
        key("trackers", &Inspection::trackers);
        key.merge(&Inspection::facts);
        key("link", &Inspection::link_terms);
        key("duplicate", &Inspection::duplicate);
        key("metainfo", &Inspection::metainfo);
    }
};

struct InspectTorrent {
    static constexpr Method<Inspection> method{"torrent-inspect", Reading::question};
    TorrentSource source;

    static constexpr void keys(auto& key) { key.merge(&InspectTorrent::source); }
};

struct Cost {
    /// Of the missing pieces that the wanted files need. Pieces are sold whole.
    std::int64_t bytes = 0;
    /// What the torrent says, or nothing if it is an ordinary one.
    std::optional<std::int64_t> price;
    /// Of those bytes at that price.
    std::int64_t cost = 0;
    /// What the daemon would allow for those bytes: their cost at the price limit, and room for rounding.
    std::int64_t budget = 0;
    /// What that would be without the setting `default-budget`, if the setting lowers it.
    std::optional<std::int64_t> uncapped_budget;

    static constexpr void keys(auto& key) {
        key("bytes", &Cost::bytes);
        key("price", &Cost::price, nullable);
        key("cost", &Cost::cost);
        key("budget", &Cost::budget);
        key("uncappedBudget", &Cost::uncapped_budget);
    }
};

/// What is left to pay for a torrent, if these choices were made.
struct GetCost {
    static constexpr Method<Cost> method{"torrent-cost", Reading::question};
    /// Without a source, the one torrent that `torrents` selects.
    TorrentSource source;
    Selection torrents;
    FileChoices files;
    std::optional<std::int64_t> max_price;
    /// For a magnet link, whose size only a catalogue knows yet.
    std::optional<std::int64_t> size;

    static constexpr void keys(auto& key) {
        key.merge(&GetCost::source);
        key.merge(&GetCost::torrents);
        key.merge(&GetCost::files);
        key("maxPrice", &GetCost::max_price, price_range);
        key("size", &GetCost::size, Rule{.most = std::int64_t{1} << 60});
    }
};

enum class TorrentFormat { v1, v2, hybrid, unknown };

constexpr auto names_of(TorrentFormat /*any*/) {
    using enum TorrentFormat;
    return std::to_array<Named<TorrentFormat>>({{v1, "v1"}, {v2, "v2"}, {hybrid, "hybrid"}});
}

struct CreationJob {
    std::int64_t number = 0;

    static constexpr void keys(auto& key) { key("job", &CreationJob::number, mandatory); }
};

struct CreateTorrent {
    static constexpr Method<CreationJob> method{"torrent-create"};
    std::string path;
    std::optional<TorrentFormat> format;
    std::optional<std::int64_t> piece_size;
    std::vector<std::string> trackers;
    std::vector<std::string> labels;
    std::string comment;
    bool is_private = false;
    bool free = false;
    std::optional<std::int64_t> price;

    static constexpr void keys(auto& key) {
        key("path", &CreateTorrent::path, mandatory);
        key("format", &CreateTorrent::format);
        key("pieceSize", &CreateTorrent::piece_size, Rule{.most = std::numeric_limits<std::int64_t>::max()});
        key("trackers", &CreateTorrent::trackers, tracker_count);
        key("labels", &CreateTorrent::labels);
        key("comment", &CreateTorrent::comment);
        key("private", &CreateTorrent::is_private);
        key("free", &CreateTorrent::free);
        key("price", &CreateTorrent::price, price_range);
    }
};

/// Something in the shared folder that the torrent does not hold.
struct LeftOut {
    std::string path;
    std::string reason;

    static constexpr void keys(auto& key) {
        key("path", &LeftOut::path);
        key("reason", &LeftOut::reason);
    }
};

struct CreatedTorrent {
    TorrentSummary summary;
    std::string magnet_link;
    /// In base64.
    std::string metainfo;
    std::vector<LeftOut> left_out;
    /// A sentence for the user, if others can reach the torrent only by this daemon's address.
    std::optional<std::string> notice;

    static constexpr void keys(auto& key) {
        key.merge(&CreatedTorrent::summary);
        key("magnetLink", &CreatedTorrent::magnet_link);
        key("metainfo", &CreatedTorrent::metainfo);
        key("leftOut", &CreatedTorrent::left_out);
        key("notice", &CreatedTorrent::notice);
    }
};

struct CreationStatus {
    double progress = 0;
    bool done = false;
    /// Once it is done.
    std::optional<CreatedTorrent> torrent;

    static constexpr void keys(auto& key) {
        key("progress", &CreationStatus::progress);
        key("done", &CreationStatus::done);
        key.merge(&CreationStatus::torrent);
    }
};

struct GetCreation {
    static constexpr Method<CreationStatus> method{"torrent-create-status", Reading::question};
    CreationJob job;

    static constexpr void keys(auto& key) { key.merge(&GetCreation::job); }
};

struct CancelCreation {
    static constexpr Method<> method{"torrent-create-cancel"};
    CreationJob job;

    static constexpr void keys(auto& key) { key.merge(&CancelCreation::job); }
};

struct ExportedTorrent {
    std::string name;
    /// The .torrent file in base64, with the trackers, web seeds and price as they are now.
    std::string metainfo;

    static constexpr void keys(auto& key) {
        key("name", &ExportedTorrent::name);
        key("metainfo", &ExportedTorrent::metainfo);
    }
};

struct ExportTorrent {
    static constexpr Method<ExportedTorrent> method{"torrent-export", Reading::question};
    /// Exactly one.
    Selection torrents;

    static constexpr void keys(auto& key) { key.merge(&ExportTorrent::torrents); }
};

} // namespace quid::api
