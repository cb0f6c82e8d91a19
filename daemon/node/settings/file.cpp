#include "quid/daemon/node/settings/file.hpp"

#include "quid/base/files.hpp"
#include "quid/base/text.hpp"
#include "quid/base/toml_limits.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>
#include <toml++/toml.h>

#include <set>

namespace quid::node {
namespace {

/// In version 1, a limit was off unless a line switched it on. Such a file keeps its meaning.
constexpr std::int64_t settings_version = 2;
constexpr std::size_t max_settings_size = 1 << 20;

/// TOML writes texts, numbers and lists as JSON does.
std::string toml_value(rpc::Json const& value) {
    if (!value.is_object()) {
        return value.dump(-1, ' ', value.is_string() && value.get<std::string>().find('\x7f') != std::string::npos);
    }
    std::vector<std::string> members;
    for (auto const& member : value.items()) {
        members.push_back(fmt::format("{} = {}", toml_value(member.key()), toml_value(member.value())));
    }
    return members.empty() ? "{}" : fmt::format("{{ {} }}", fmt::join(members, ", "));
}

std::string line_of(Setting const& setting, Settings const& settings) {
    auto const value = setting.read(settings);
    return value.is_null() ? fmt::format("# {} =", setting.name)
                           : fmt::format("{} = {}", setting.name, toml_value(value));
}

std::string explained_defaults() {
    auto text = fmt::format("# Quid's settings. Remove the '#' before a setting to change it, and restart the daemon.\n"
                            "# `quid settings NAME VALUE` changes one at once.\nversion = {}\n",
                            settings_version);
    for (auto const& setting : all_settings()) {
        auto const line = line_of(setting, Settings());
        text += setting.help.empty() ? "" : fmt::format("\n## {}.\n", setting.help);
        text += fmt::format("{}{}\n", line.starts_with('#') ? "" : "# ", line);
    }
    return text;
}

rpc::Json json_of(toml::node const& node) {
    rpc::Json json = rpc::Json::value_t::discarded; // a date fits no setting
    node.visit([&]<class Node>(Node const& value) {
        if constexpr (toml::is_table<Node>) {
            json = rpc::Json::object();
            for (auto const& [key, member] : value) {
                json[std::string(key.str())] = json_of(member);
            }
        } else if constexpr (toml::is_array<Node>) {
            json = rpc::Json::array();
            std::transform(value.begin(), value.end(), std::back_inserter(json), json_of);
        } else if constexpr (toml::is_string<Node> || toml::is_number<Node> || toml::is_boolean<Node>) {
            json = value.get();
        }
    });
    return json;
}

Result<> read_entry(Settings& settings, std::set<Setting const*>& seen, rpc::Value const& value) {
    if (value.name() == "version") {
        if (value.json() != 1 && value.json() != settings_version) {
            return fail("this Quid reads version {} of the settings; upgrade it to read a newer one", settings_version);
        }
        return {};
    }
    QUID_TRY(setting, find_setting(value.name()));
    if (!seen.insert(setting).second) {
        return fail("{} is set twice", setting->name);
    }
    try {
        setting->write(settings, value);
        return {};
    } catch (rpc::BadArgument const& error) {
        auto const usual = setting->read(Settings());
        bool const is_quoted = value.json().is_string() && !usual.is_string() && !usual.is_structured();
        return fail("{}{}", error.what(), is_quoted ? ", without quotes" : "");
    }
}

Result<toml::table> parse_table(std::string_view text, std::filesystem::path const& file) {
    if (auto const excess = first_toml_excess(text)) {
        return fail("{}, line {}: {}", file.string(), excess->line, excess->rule);
    }
    try {
        return toml::parse(text);
    } catch (toml::parse_error const& error) {
        return fail("{}, line {}: {}", file.string(), error.source().begin.line, error.description());
    }
}

Result<Settings> parse_settings(std::string_view text, std::filesystem::path const& file) {
    QUID_TRY(table, parse_table(text, file));
    Settings settings;
    std::set<Setting const*> seen;
    for (auto const& [key, node] : table) {
        auto const json = json_of(node);
        if (auto const read = read_entry(settings, seen, rpc::Value(json, std::string(key.str()))); !read) {
            return fail("{}, line {}: {}", file.string(), key.source().begin.line, read.error().message);
        }
    }
    if (table["version"].value_or(settings_version) != 1) {
        switch_limits_on(settings, {seen.begin(), seen.end()});
    }
    if (auto const consistent = check_together(settings); !consistent) {
        return fail("{}: {}", file.string(), consistent.error().message);
    }
    return settings;
}

Result<std::string> read_settings_text(std::filesystem::path const& file) {
    if (!std::filesystem::exists(file)) {
        QUID_CHECK(write_file(file, as_bytes(explained_defaults()), Readers::owner));
    }
    QUID_TRY(bytes, read_file(file, max_settings_size));
    std::string text(as_text(bytes));
    if (text.find('\0') != std::string::npos) {
        return fail("{} is not UTF-8 text: save it as UTF-8", file.string());
    }
    return text;
}

void erase_lines(std::vector<std::optional<std::string>>& lines, toml::node const& node) {
    std::fill(lines.begin() + node.source().begin.line - 1, lines.begin() + node.source().end.line, std::nullopt);
}

/// The line goes where the setting stands, or else its commented default, or else at the top.
std::string with_line(std::string const& text, toml::table const& table, Setting const& setting,
                      std::string const& line) {
    auto const old_lines = split(text, '\n');
    std::vector<std::optional<std::string>> lines(old_lines.begin(), old_lines.end());
    // What follows a [section] belongs to it.
    auto const sections = std::ranges::find_if(lines, [](auto const& each) { return trim(*each).starts_with('['); });
    auto place = std::find_if(lines.begin(), sections,
                              [&](auto const& each) { return each->starts_with(fmt::format("# {} =", setting.name)); });
    for (auto const& [key, node] : table) {
        if (find_setting(key.str()).value_or(nullptr) != &setting) {
            continue;
        }
        auto const first = lines.begin() + key.source().begin.line - 1;
        place = first < sections ? first : place;
        if (auto const* const section = node.as_table(); section != nullptr && !section->is_inline()) {
            first->reset();
            for (auto const& [name, member] : *section) {
                erase_lines(lines, member);
            }
        } else {
            erase_lines(lines, node);
        }
    }
    std::string edited;
    if (place == sections) {
        constexpr std::string_view byte_order_mark = "\uFEFF";
        edited = line + '\n';
        if (lines.front() && lines.front()->starts_with(byte_order_mark)) {
            lines.front()->erase(0, byte_order_mark.size());
        }
    } else {
        *place = line;
    }
    for (auto const& each : lines) {
        edited += each ? *each + '\n' : "";
    }
    return edited.substr(0, edited.find_last_not_of('\n') + 1) + '\n';
}

} // namespace

Result<Settings> load_settings(std::filesystem::path const& folder) {
    QUID_TRY(text, read_settings_text(folder / settings_file_name));
    return parse_settings(text, folder / settings_file_name);
}

Result<> save_settings(std::filesystem::path const& folder, Settings const& settings,
                       std::span<Setting const* const> changed) {
    // Operators link the file to one in /etc.
    auto const file = std::filesystem::weakly_canonical(folder / settings_file_name);
    // A new file would keep this change, and lose every other setting at the next start.
    if (!exists(file) || is_empty(file)) {
        return fail_ourselves("{} is missing or empty: put it back, or stop the daemon and run `quid repair`",
                              file.string());
    }
    QUID_TRY(text, read_settings_text(file));
    // The file may have been edited since the start. Finding a line among countless wrong names would take long.
    if (auto const table = parse_table(text, file); table && table->size() > all_settings().size() + 1) {
        QUID_CHECK(parse_settings(text, file));
    }
    for (auto const* const setting : changed) {
        QUID_TRY(table, parse_table(text, file));
        text = with_line(text, table, *setting, line_of(*setting, settings));
        if (text.size() > max_settings_size) {
            return fail("{} would make the settings larger than {}", setting->name, format_size(max_settings_size));
        }
    }
    QUID_CHECK(parse_settings(text, file));
    return write_file(file, as_bytes(text), Readers::owner);
}

} // namespace quid::node
