#include "quid/daemon/catalogue/feeds/categories.hpp"

#include <set>

namespace quid::catalogue {
namespace {

struct NewznabCategory {
    std::int64_t id;
    std::string_view name;
    Media media;
};

/// The others of each thousand are its subcategories.
constexpr std::int64_t category_family = 1000;
constexpr std::int64_t other_category = 8000;

constexpr auto main_categories = std::to_array<NewznabCategory>({{2000, "Movies", medium::film},
                                                                 {3000, "Audio", medium::audio},
                                                                 {4000, "PC", medium::software},
                                                                 {5000, "TV", medium::series},
                                                                 {7000, "Books", medium::book},
                                                                 {other_category, "Other", medium::other}});

/// Sonarr asks for these, and not for their parent.
constexpr auto subcategories = std::to_array<std::pair<std::int64_t, std::string_view>>(
    {{2030, "SD"}, {2040, "HD"}, {2045, "UHD"}, {5030, "SD"}, {5040, "HD"}, {5045, "UHD"}, {5070, "Anime"}});

Media media_in_category(std::int64_t id) {
    auto const* const found = std::ranges::find(main_categories, id - id % category_family, &NewznabCategory::id);
    return found == main_categories.end() ? Media() : found->media;
}

} // namespace

Media media_in_categories(std::vector<std::int64_t> const& asked) {
    Media media;
    for (auto const id : asked) {
        media |= media_in_category(id);
    }
    return asked.empty() ? medium::any : media;
}

std::vector<std::int64_t> categories_of(Media media, std::vector<std::int64_t> const& asked) {
    std::set<std::int64_t> ids;
    for (auto const& category : main_categories) {
        if (media == medium::any ? category.id == other_category : (media & category.media).any()) {
            ids.insert(category.id);
        }
    }
    for (auto const id : asked) {
        if ((media & media_in_category(id)).any()) {
            ids.insert(id);
        }
    }
    return {ids.begin(), ids.end()};
}

std::string categories_as_xml() {
    std::string xml;
    for (auto const& category : main_categories) {
        xml += fmt::format(R"(<category id="{}" name="{}">)", category.id, category.name);
        for (auto const& [id, name] : subcategories) {
            if (id - id % category_family == category.id) {
                xml += fmt::format(R"(<subcat id="{}" name="{}"/>)", id, name);
            }
        }
        xml += "</category>\n";
    }
    return xml;
}

} // namespace quid::catalogue
