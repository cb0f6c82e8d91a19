// What the readers of other clients' records share. A number in a record may be anything.
#pragma once

#include "quid/daemon/node/importing/former.hpp"

#include <libtorrent/bdecode.hpp>

namespace quid::node {

/// A bencoded dictionary, with the bytes that it refers to.
class Bencoded {
public:
    [[nodiscard]] static Result<Bencoded> parse(Bytes bytes, std::string_view name);
    [[nodiscard]] static Result<Bencoded> read(std::filesystem::path const& file);

    [[nodiscard]] lt::bdecode_node const& root() const { return root_; }

private:
    std::unique_ptr<Bytes const> bytes_;
    lt::bdecode_node root_;
};

/// These give nothing, or the fallback, for a value that is absent or of another type.
[[nodiscard]] lt::bdecode_node member_of(lt::bdecode_node const& dictionary, std::string_view key);
[[nodiscard]] std::vector<lt::bdecode_node> items_of(lt::bdecode_node const& list);
[[nodiscard]] std::string string_of(lt::bdecode_node const& value);
/// Kept so small that no sum of a few, and no change of unit, overflows.
[[nodiscard]] std::int64_t integer_of(lt::bdecode_node const& value, std::int64_t fallback = 0);
/// A ratio that is written as text, in thousandths.
[[nodiscard]] std::optional<std::int64_t> thousandths_of(std::string const& text);

/// Nothing for 0, which stands for never. A date in the future becomes now.
[[nodiscard]] std::optional<Instant> date_of(std::int64_t seconds);
[[nodiscard]] Duration span_of(std::int64_t seconds);
/// In kB/s.
[[nodiscard]] std::int64_t speed_limit_of(std::int64_t bytes_per_second);
[[nodiscard]] std::int64_t bounded_limit(std::int64_t limit);
/// Makes the text fit for a label.
void add_former_label(Record& record, std::string text);

/// Nothing if the file is absent, or no regular file.
[[nodiscard]] std::string text_if_any(std::filesystem::path const& file);
/// In nanoseconds, or 0 if the file is absent.
[[nodiscard]] std::int64_t last_written(std::filesystem::path const& file);
/// The regular files, sorted. Throws if the folder cannot be read.
[[nodiscard]] std::vector<std::filesystem::path> files_in_folder(std::filesystem::path const& folder);
/// The first of `base / way` that holds one of `signs`.
[[nodiscard]] std::optional<std::filesystem::path> first_folder_with(std::filesystem::path const& base,
                                                                     std::initializer_list<char const*> ways,
                                                                     std::initializer_list<char const*> signs);

} // namespace quid::node
