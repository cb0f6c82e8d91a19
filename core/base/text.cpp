#include "quid/base/text.hpp"

#include "quid/base/openssl.hpp"

#include <boost/locale/utf.hpp>
#include <openssl/evp.h>

#include <algorithm>
#include <charconv>
#include <optional>

namespace quid {
namespace {

struct TextUnit {
    std::string_view name;
    std::int64_t factor;
};

/// A whole number and one of the units. The result stays far from overflow.
std::optional<std::int64_t> parse_quantity(std::string_view text, std::span<TextUnit const> units) {
    text = trim(text);
    auto const digits = text.substr(0, text.find_first_not_of("0123456789"));
    auto const unit = std::ranges::find(units, lower_case(trim(text.substr(digits.size()))), &TextUnit::name);
    if (unit == units.end()) {
        return std::nullopt;
    }
    auto const number = parse_integer(digits, 0, (std::int64_t{1} << 48) / unit->factor);
    return number ? std::optional(*number * unit->factor) : std::nullopt;
}

bool steers_the_display(boost::locale::utf::code_point code) {
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

} // namespace

std::string_view trim(std::string_view text) {
    constexpr std::string_view spaces = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(spaces), text.size()));
    return text.substr(0, text.find_last_not_of(spaces) + 1);
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& letter : lower) {
        if (letter >= 'A' && letter <= 'Z') {
            letter += 'a' - 'A';
        }
    }
    return lower;
}

std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> parts;
    for (std::size_t start = 0; start <= text.size(); start += parts.back().size() + 1) {
        parts.emplace_back(text.substr(start, text.find(separator, start) - start));
    }
    return parts;
}

Result<std::int64_t> parse_integer(std::string_view text, std::int64_t least, std::int64_t most) {
    text = trim(text);
    std::int64_t number = 0;
    auto const [end, error] = std::from_chars(text.begin(), text.end(), number);
    if (error != std::errc() || end != text.end() || number < least || number > most) {
        return fail("'{}' is not a whole number from {} to {}", text, least, most);
    }
    return number;
}

Result<std::int64_t> parse_size(std::string_view text) {
    static constexpr auto units = std::to_array<TextUnit>({{"", 1},
                                                           {"b", 1},
                                                           {"k", 1 << 10},
                                                           {"kib", 1 << 10},
                                                           {"m", 1 << 20},
                                                           {"mib", 1 << 20},
                                                           {"g", 1 << 30},
                                                           {"gib", 1 << 30}});
    if (auto const size = parse_quantity(text, units)) {
        return *size;
    }
    return fail("'{}' is not a size: write a whole number of bytes, KiB, MiB or GiB", text);
}

Result<Duration> parse_duration(std::string_view text) {
    static constexpr auto units = std::to_array<TextUnit>(
        {{"ms", 1}, {"s", 1000}, {"m", 60'000}, {"min", 60'000}, {"h", 3'600'000}, {"d", 86'400'000}});
    if (auto const milliseconds = parse_quantity(text, units)) {
        return Duration(*milliseconds);
    }
    return fail("'{}' is not a length of time: write a whole number with s, m, h or d, as in 30s", text);
}

std::string format_size(std::int64_t bytes) {
    constexpr std::array units{"B", "KiB", "MiB", "GiB", "TiB", "PiB"};
    auto amount = static_cast<double>(bytes);
    std::size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < units.size(); ++unit) {
        amount /= 1024;
    }
    return fmt::format("{:.{}f} {}", amount, unit == 0 ? 0 : 1, units[unit]);
}

std::string format_duration(Duration duration) {
    auto const seconds = std::chrono::ceil<std::chrono::seconds>(duration).count();
    if (seconds >= 86'400) {
        return fmt::format("{}d {}h", seconds / 86'400, seconds / 3600 % 24);
    }
    if (seconds >= 3600) {
        return fmt::format("{}h {}m", seconds / 3600, seconds / 60 % 60);
    }
    return seconds >= 60 ? fmt::format("{}m {}s", seconds / 60, seconds % 60) : fmt::format("{}s", seconds);
}

std::string printable(std::string_view text) {
    namespace utf = boost::locale::utf;
    std::string shown;
    for (auto const* at = text.begin(); at != text.end();) {
        auto const* next = at;
        auto const code = utf::utf_traits<char>::decode(next, text.end());
        bool const broken = code == utf::illegal || code == utf::incomplete;
        shown += broken || steers_the_display(code) ? std::string_view("\uFFFD") : std::string_view(at, next);
        at = broken ? at + 1 : next;
    }
    return shown;
}

std::string to_base64(ByteView bytes) {
    Bytes text((bytes.size() + 2) / 3 * 4 + 1);
    text.resize(EVP_EncodeBlock(text.data(), bytes.data(), static_cast<int>(bytes.size())));
    return std::string(as_text(text));
}

Result<Bytes> from_base64(std::string_view text) {
    Owned<EVP_ENCODE_CTX, EVP_ENCODE_CTX_free> const decoder(check_openssl(EVP_ENCODE_CTX_new()));
    EVP_DecodeInit(decoder.get());
    Bytes bytes(text.size() / 4 * 3 + 3);
    int size = 0;
    int tail = 0;
    if (EVP_DecodeUpdate(decoder.get(), bytes.data(), &size, as_bytes(text).data(), static_cast<int>(text.size())) <
            0 ||
        EVP_DecodeFinal(decoder.get(), bytes.data() + size, &tail) < 0) {
        return fail("expected base64");
    }
    bytes.resize(size + tail);
    return bytes;
}

} // namespace quid
