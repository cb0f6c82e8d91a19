#include "quid/daemon/node/importing/qbittorrent_profile.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/node/importing/reading.hpp"

#include <nlohmann/json.hpp>
#include <unicode/unistr.h>

#include <charconv>

namespace quid::node {
namespace {

/// Qt quotes a value that has a comma, and Qt 5 writes what is not ASCII as \x and a unit of UTF-16.
std::string qt_setting(std::string_view written) {
    std::string value;
    icu::UnicodeString units;
    for (std::size_t at = 0; at < written.size(); ++at) {
        if (written.substr(at).starts_with("\\x")) {
            std::uint16_t unit = 0;
            auto const digits = written.substr(at + 2, 4);
            at += 1 + (std::from_chars(digits.data(), digits.data() + digits.size(), unit, 16).ptr - digits.data());
            units.append(static_cast<char16_t>(unit));
            continue;
        }
        units.toUTF8String(value);
        units.remove();
        if (written[at] == '\\' && at + 1 < written.size()) {
            value += written[++at];
        } else if (written[at] != '"') {
            value += written[at];
        }
    }
    units.toUTF8String(value);
    return value;
}

std::map<std::string, std::string> qt_settings(std::filesystem::path const& file) {
    std::map<std::string, std::string> settings;
    for (std::string_view const line : split(text_if_any(file), '\n')) {
        if (auto const sign = line.find('='); sign != std::string_view::npos) {
            settings[std::string(trim(line.substr(0, sign)))] = qt_setting(trim(line.substr(sign + 1)));
        }
    }
    return settings;
}

} // namespace

QbittorrentProfile::QbittorrentProfile(std::filesystem::path const& folder) : base_(folder.parent_path()) {
    auto const config = first_folder_with(folder,
                                          {".", "../config", "../../config/qBittorrent", "../../../.config/qBittorrent",
                                           "../../../../.config/qBittorrent"},
                                          {"qBittorrent.conf"});
    if (!config) {
        return;
    }
    auto settings = qt_settings(*config / "qBittorrent.conf");
    // The second names are those from before version 4.4.
    auto const setting = [&](std::string const& name, std::string const& old_name) {
        return settings[settings.contains(name) ? name : old_name];
    };
    has_incomplete_folder_ = setting("Session\\TempPathEnabled", "Downloads\\TempPathEnabled") == "true";
    default_folder_ = absolute(setting("Session\\DefaultSavePath", "Downloads\\SavePath"));
    if (default_folder_.empty() && config->filename() == "config") {
        default_folder_ = base_ / "downloads";
    } else if (default_folder_.empty() && config->parent_path().filename() == ".config") {
        default_folder_ = config->parent_path().parent_path() / "Downloads";
    }

    auto const categories = nlohmann::json::parse(text_if_any(*config / "categories.json"), nullptr, false);
    for (auto const& [name, options] : categories.items()) {
        auto const path = options.find("save_path");
        auto const incomplete = options.find("download_path");
        categories_[name] = {path != options.end() && path->is_string() ? path->get<std::string>() : "",
                             incomplete == options.end() || incomplete->is_null() ? has_incomplete_folder_
                                                                                  : *incomplete != false};
    }
}

std::string QbittorrentProfile::absolute(std::string const& path) const {
    bool const is_from_windows = path.size() > 1 && path[1] == ':';
    return path.empty() || is_from_windows ? path : (base_ / path).string();
}

std::string QbittorrentProfile::destination_of(std::string const& category) const {
    auto const found = categories_.find(category);
    auto const options = found == categories_.end() ? Category{"", has_incomplete_folder_} : found->second;
    auto const folder = default_folder_ / (options.folder.empty() ? category : options.folder);
    return options.has_incomplete_folder && folder.is_absolute() ? folder.string() : "";
}

} // namespace quid::node
