#include "quid/daemon/node/importing/reading.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/node/files/folder.hpp"
#include "quid/daemon/rpc/schema/keys.hpp"

#include <charconv>
#include <cmath>

namespace quid::node {

Result<Bencoded> Bencoded::parse(Bytes bytes, std::string_view name) {
    constexpr int deepest = 100;
    Bencoded parsed;
    parsed.bytes_ = std::make_unique<Bytes const>(std::move(bytes));
    lt::error_code error;
    parsed.root_ = lt::bdecode(as_text(*parsed.bytes_), error, nullptr, deepest, max_metainfo_tokens);
    if (error || parsed.root_.type() != lt::bdecode_node::dict_t) {
        return fail("{} is damaged", name);
    }
    return parsed;
}

Result<Bencoded> Bencoded::read(std::filesystem::path const& file) {
    if (std::error_code absent; exists(file, absent) && !is_regular_file(file, absent)) {
        return fail("{} is not a file", file.string());
    }
    QUID_TRY(bytes, read_file(file, 2 * max_metainfo_size));
    return parse(std::move(bytes), file.string());
}

lt::bdecode_node member_of(lt::bdecode_node const& dictionary, std::string_view key) {
    return dictionary.type() == lt::bdecode_node::dict_t ? dictionary.dict_find({key.data(), key.size()})
                                                         : lt::bdecode_node();
}

std::vector<lt::bdecode_node> items_of(lt::bdecode_node const& list) {
    std::vector<lt::bdecode_node> items(list.type() == lt::bdecode_node::list_t ? list.list_size() : 0);
    std::ranges::generate(items, [&, index = 0]() mutable { return list.list_at(index++); });
    return items;
}

std::string string_of(lt::bdecode_node const& value) {
    return value.type() == lt::bdecode_node::string_t ? std::string(value.string_value()) : "";
}

std::int64_t integer_of(lt::bdecode_node const& value, std::int64_t fallback) {
    constexpr std::int64_t most = std::int64_t{1} << 52;
    return value.type() == lt::bdecode_node::int_t ? std::clamp(value.int_value(), -most, most) : fallback;
}

std::optional<std::int64_t> thousandths_of(std::string const& text) {
    constexpr double most = 1e6;
    double ratio = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), ratio).ec != std::errc() || std::isnan(ratio)) {
        return std::nullopt;
    }
    return std::llround(std::clamp(ratio, -most, most) * 1000);
}

std::optional<Instant> date_of(std::int64_t seconds) {
    return seconds > 0 ? std::optional(std::min(Instant(std::chrono::seconds(seconds)), wall_clock())) : std::nullopt;
}

Duration span_of(std::int64_t seconds) {
    return std::chrono::seconds(bounded_limit(seconds));
}

std::int64_t speed_limit_of(std::int64_t bytes_per_second) {
    return std::clamp<std::int64_t>((bytes_per_second + api::bytes_per_kb / 2) / api::bytes_per_kb,
                                    bytes_per_second > 0 ? 1 : 0, api::speed_range.most);
}

std::int64_t bounded_limit(std::int64_t limit) {
    return std::clamp<std::int64_t>(limit, 0, api::Rule().most);
}

void add_former_label(Record& record, std::string text) {
    constexpr std::size_t most = 100;
    constexpr std::size_t longest = 255;
    std::ranges::replace(text, ',', ';');
    auto label = printable(trim(text));
    auto end = std::min(label.size(), longest);
    while (end < label.size() && (static_cast<unsigned char>(label[end]) & 0xc0U) == 0x80U) {
        --end; // not within a letter
    }
    label.resize(end);
    if (!label.empty() && record.labels.size() < most && std::ranges::count(record.labels, label) == 0) {
        record.labels.push_back(std::move(label));
    }
}

std::string text_if_any(std::filesystem::path const& file) {
    std::error_code absent;
    return is_regular_file(file, absent) ? std::string(as_text(or_throw(read_file(file, max_metainfo_size)))) : "";
}

std::int64_t last_written(std::filesystem::path const& file) {
    return stamp_at(file).value_or(Stamp()).modified;
}

std::vector<std::filesystem::path> files_in_folder(std::filesystem::path const& folder) {
    std::error_code error;
    std::filesystem::directory_iterator const entries(folder, error);
    if (error) {
        throw FileFailure("read", folder, error.value());
    }
    std::vector<std::filesystem::path> files;
    for (auto const& entry : entries) {
        if (entry.is_regular_file(error)) {
            files.push_back(entry.path());
        }
    }
    std::ranges::sort(files);
    return files;
}

std::optional<std::filesystem::path> first_folder_with(std::filesystem::path const& base,
                                                       std::initializer_list<char const*> ways,
                                                       std::initializer_list<char const*> signs) {
    for (auto const* const way : ways) {
        auto folder = (base / way / "").lexically_normal().parent_path();
        if (std::ranges::any_of(signs, [&](char const* sign) { return stamp_at(folder / sign).has_value(); })) {
            return folder;
        }
    }
    return std::nullopt;
}

} // namespace quid::node
