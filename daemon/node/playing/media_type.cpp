#include "quid/daemon/node/playing/media_type.hpp"

#include "quid/base/text.hpp"

namespace quid::node {

std::optional<std::string_view> media_type_of(std::string_view file_name) {
    static constexpr auto types = std::to_array<std::pair<std::string_view, std::string_view>>({
        {".3gp", "video/3gpp"},      {".avi", "video/x-msvideo"},  {".flv", "video/x-flv"},
        {".m2ts", "video/mp2t"},     {".m4v", "video/mp4"},        {".mkv", "video/x-matroska"},
        {".mov", "video/quicktime"}, {".mp4", "video/mp4"},        {".mpeg", "video/mpeg"},
        {".mpg", "video/mpeg"},      {".ogv", "video/ogg"},        {".ts", "video/mp2t"},
        {".vob", "video/mpeg"},      {".webm", "video/webm"},      {".wmv", "video/x-ms-wmv"},
        {".aac", "audio/aac"},       {".flac", "audio/flac"},      {".m4a", "audio/mp4"},
        {".m4b", "audio/mp4"},       {".mka", "audio/x-matroska"}, {".mp3", "audio/mpeg"},
        {".oga", "audio/ogg"},       {".ogg", "audio/ogg"},        {".opus", "audio/ogg"},
        {".wav", "audio/wav"},       {".wma", "audio/x-ms-wma"},
    });
    auto const name = lower_case(file_name);
    for (auto const& [ending, type] : types) {
        if (name.ends_with(ending)) {
            return type;
        }
    }
    return std::nullopt;
}

} // namespace quid::node
