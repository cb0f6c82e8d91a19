#include "quid/daemon/node/rss/document.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/node/rss/markup.hpp"
#include "quid/daemon/node/source.hpp"

#include <expat.h>

#include <charconv>
#include <cmath>
#include <cstring>
#include <ctime>
#include <map>

namespace quid::node::rss {
namespace {

constexpr std::size_t deepest_element = 64;
/// Of one element's text.
constexpr std::size_t most_text_kept = 1 << 16;

std::string as_title(std::string_view text) {
    auto line = without_references(text);
    std::ranges::replace_if(line, [](char letter) { return letter == '\n' || letter == '\r' || letter == '\t'; }, ' ');
    line = printable(trim(line));
    auto end = std::min(line.size(), longest_title);
    while ((static_cast<unsigned char>(line[end]) & 0xC0U) == 0x80) {
        --end;
    }
    return line.substr(0, end);
}

/// RFC 822 or ISO 8601. A zone that has a name is taken for UTC.
std::optional<Instant> date_in(std::string const& text) {
    auto const* const start = text.c_str() + (text.find(',') + 1);
    for (auto const* const form :
         {" %d %b %Y %H:%M:%S", " %d %b %Y %H:%M", "%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S", "%Y-%m-%d"}) {
        std::tm date{};
        if (auto const* const rest = strptime(start, form, &date); rest != nullptr && date.tm_year >= 70) {
            std::tm zone{};
            strptime(rest + std::strspn(rest, ".0123456789"), " %z", &zone);
            return Instant(std::chrono::seconds(timegm(&date) - zone.tm_gmtoff));
        }
    }
    return std::nullopt;
}

/// As in "734003200" or "1.4 GiB". Sites write GB for that too.
std::optional<std::int64_t> size_in(std::string_view text) {
    constexpr double largest = 0x1p50;
    double number = 0;
    auto const unit = lower_case(trim({std::from_chars(text.begin(), text.end(), number).ptr, text.end()}));
    auto const power = unit.empty() ? 0 : std::string_view("bkmgt").find(unit.front());
    auto const size = power == std::string_view::npos ? 0 : std::ldexp(number, static_cast<int>(10 * power));
    return size >= 1 && size <= largest ? std::optional(static_cast<std::int64_t>(size)) : std::nullopt;
}

bool is_magnet_link(std::string_view link) {
    return lower_case(link.substr(0, 7)) == "magnet:";
}

/// What one item says, before it is known which parts count.
class Draft {
public:
    /// An element's text, or a Torznab attribute.
    void take_field(std::string const& name, std::string_view text) {
        text = trim(text);
        if (name == "title") {
            entry_.title = as_title(text);
        } else if (name == "guid" || name == "id") {
            entry_.guid = text.substr(0, longest_link);
            offer(is_magnet_link(text) ? Rank::magnet : Rank::none, text);
        } else if (name == "link") {
            offer(Rank::page, text);
        } else if (name == "magneturi" || name == "magneturl") {
            offer(Rank::magnet, text);
        } else if ((name == "infohash" || name == "info_hash") && is_magnet(text)) {
            offer(Rank::hash,
                  (text.size() == 64 ? "magnet:?xt=urn:btmh:1220" : "magnet:?xt=urn:btih:") + std::string(text));
        } else if (name == "pubdate" || name == "published" ||
                   (!entry_.published && (name == "updated" || name == "date"))) {
            entry_.published = date_in(std::string(text));
        } else if (!entry_.size && (name == "size" || name == "contentlength")) {
            entry_.size = size_in(text);
        } else if (name == "description" || name == "summary" || name == "content" || name == "encoded") {
            auto const link = text.substr(std::min(text.find("magnet:?"), text.size()));
            offer(Rank::mention, link.substr(0, link.find_first_of("\"'<> \n")));
        }
    }

    void take_link(std::string_view link, std::string_view type, std::string_view length, bool is_enclosure) {
        bool const is_any_file = is_enclosure && (type.empty() || type.ends_with("octet-stream"));
        if (type.find("bittorrent") != std::string_view::npos) {
            offer(Rank::torrent, link);
        } else if (is_any_file || !is_enclosure) {
            offer(is_enclosure ? Rank::file : Rank::page, link);
        } else {
            return;
        }
        // Some sites give the length of the .torrent file here, and others that of its contents.
        if (auto const size = size_in(length);
            size && (is_magnet_link(link) || std::cmp_greater(*size, max_metainfo_size))) {
            enclosed_size_ = size;
        }
    }

    [[nodiscard]] Entry finished() const {
        auto entry = entry_;
        entry.size = entry.size ? entry.size : enclosed_size_;
        return entry;
    }

private:
    /// A private site's torrent works only from its .torrent file, so that goes before a link or a hash.
    enum class Rank : std::uint8_t { none, hash, page, mention, file, magnet, torrent };

    void offer(Rank rank, std::string_view text) {
        auto const link = without_references(trim(text));
        if (is_magnet_link(link) && rank != Rank::hash && rank != Rank::mention) {
            rank = Rank::magnet;
        } else if (lower_case(link.substr(0, link.find('?'))).ends_with(".torrent") && rank != Rank::none) {
            rank = Rank::torrent;
        }
        if (rank > rank_ && !link.empty() && link.size() <= longest_link) {
            rank_ = rank;
            entry_.link = link;
        }
    }

    Entry entry_;
    Rank rank_ = Rank::none;
    std::optional<std::int64_t> enclosed_size_;
};

/// Namespaces are not resolved, since many feeds do not declare theirs.
class FeedParser {
public:
    Result<Document> parse(std::string_view xml) {
        auto* const parser = parser_.get();
        XML_SetUserData(parser, this);
        XML_SetElementHandler(
            parser,
            [](void* self, char const* name, char const** attributes) {
                static_cast<FeedParser*>(self)->open(lower_case(name), attributes);
            },
            [](void* self, char const* /*name*/) { static_cast<FeedParser*>(self)->close(); });
        XML_SetCharacterDataHandler(parser, [](void* self, char const* text, int size) {
            auto& kept = static_cast<FeedParser*>(self)->text_;
            kept.append(text, std::min<std::size_t>(size, most_text_kept - kept.size()));
        });
        // Defaults for attributes would be repeated at each element.
        XML_SetStartDoctypeDeclHandler(parser, [](void* self, char const*, char const*, char const*, int has_subset) {
            if (has_subset != 0) {
                static_cast<FeedParser*>(self)->refuse("the feed declares markup of its own, which Quid does not read");
            }
        });
        XML_Parse(parser, xml.data(), static_cast<int>(xml.size()), 1);
        if (!refusal_.empty()) {
            return fail("{}", refusal_);
        }
        if (!is_whole_) {
            return fail("the answer is no RSS or Atom feed, or is cut short ({})",
                        XML_ErrorString(XML_GetErrorCode(parser)));
        }
        return std::move(document_);
    }

private:
    using Attributes = std::map<std::string, std::string>;

    static std::string local_name(std::string const& name) { return name.substr(name.find(':') + 1); }

    void refuse(std::string reason) {
        if (refusal_.empty()) {
            refusal_ = std::move(reason);
            XML_StopParser(parser_.get(), XML_FALSE);
        }
    }

    void open(std::string const& name, char const** pairs) {
        Attributes attributes;
        for (; *pairs != nullptr; pairs += 2) {
            attributes.emplace(lower_case(pairs[0]), pairs[1]);
        }
        path_.push_back(name);
        if (path_.size() == 1) {
            open_root(local_name(name), attributes);
        } else if (path_.size() > deepest_element) {
            refuse(fmt::format("the feed nests more than {} elements", deepest_element));
        } else if (!draft_ && (name == "item" || name == "entry")) {
            draft_.emplace();
            item_depth_ = path_.size();
        } else if (!draft_) {
            text_.clear();
        } else if (is_at_field()) {
            text_.clear();
            open_field(local_name(name), attributes);
        }
    }

    void open_root(std::string const& name, Attributes& attributes) {
        if (name == "html") {
            refuse("the answer is a web page and no feed: check the address, or the site may want you to log in");
        } else if (name == "error") {
            refuse("the site refuses: " + as_title(attributes["description"]));
        } else if (name != "rss" && name != "feed" && name != "rdf") {
            refuse("the answer is no RSS or Atom feed");
        }
    }

    void open_field(std::string const& name, Attributes& attributes) {
        auto const& relation = attributes["rel"];
        if (name == "enclosure") {
            draft_->take_link(attributes["url"], attributes["type"], attributes["length"], true);
        } else if (name == "link" && (relation.empty() || relation == "alternate" || relation == "enclosure")) {
            draft_->take_link(attributes["href"], attributes["type"], attributes["length"], relation == "enclosure");
        } else if (auto const field = lower_case(attributes["name"]);
                   name == "attr" && (field == "size" || field == "magneturl" || field == "infohash")) {
            draft_->take_field(field, attributes["value"]);
        }
    }

    /// Some sites wrap what they say of the torrent in an element of that name.
    [[nodiscard]] bool is_at_field() const {
        return path_.size() == item_depth_ + 1 || (path_.size() == item_depth_ + 2 && path_[item_depth_] == "torrent");
    }

    void close() {
        auto const& name = path_.back();
        if (draft_ && path_.size() == item_depth_) {
            document_.entries.push_back(draft_->finished());
            draft_.reset();
            if (document_.entries.size() > max_feed_entries) {
                refuse(fmt::format("the feed lists more than {} items", max_feed_entries));
            }
        } else if (draft_ && is_at_field()) {
            // The titles and ids of other namespaces are those of a series or a picture.
            auto const field = local_name(name);
            draft_->take_field(field == "title" || field == "id" ? name : field, text_);
        } else if (!draft_ && name == "title" && document_.title.empty()) {
            document_.title = as_title(text_);
        }
        path_.pop_back();
        if (path_.empty()) {
            is_whole_ = true;
            XML_StopParser(parser_.get(), XML_FALSE); // whatever a site appends does no harm
        }
    }

    std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> parser_{XML_ParserCreate("UTF-8"), XML_ParserFree};
    Document document_;
    std::vector<std::string> path_;
    std::string text_;
    std::optional<Draft> draft_;
    std::size_t item_depth_ = 0;
    bool is_whole_ = false;
    std::string refusal_;
};

} // namespace

Result<Document> parse_feed(std::string_view body, std::string_view content_type) {
    if (body.size() > max_feed_bytes) {
        return fail("the feed is larger than {}", format_size(max_feed_bytes));
    }
    return FeedParser().parse(mended_xml(body, content_type));
}

} // namespace quid::node::rss
