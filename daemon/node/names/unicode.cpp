#include "quid/daemon/node/names/unicode.hpp"

#include "quid/base/text.hpp"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <unicode/ustring.h>

#include <algorithm>
#include <array>

namespace quid::node {
namespace {

/// Windows programs wrote these labels for the larger encodings that Windows has in their place.
std::string windows_meaning(std::string label) {
    using Meaning = std::pair<std::string_view, std::string_view>;
    constexpr std::array<Meaning, 4> meanings{
        {{"gb2312", "gbk"}, {"euc-kr", "windows-949"}, {"iso-8859-1", "windows-1252"}, {"tis-620", "windows-874"}}};
    auto const* const found = std::ranges::find(meanings, label, &Meaning::first);
    return found == meanings.end() ? std::move(label) : std::string(found->second);
}

} // namespace

std::vector<std::string> other_spellings(std::string_view name) {
    std::vector<std::string> spellings;
    if (!is_utf8(name)) {
        return spellings;
    }
    UErrorCode status = U_ZERO_ERROR;
    for (auto const* const form :
         {icu::Normalizer2::getNFCInstance(status), icu::Normalizer2::getNFDInstance(status)}) {
        std::string spelling;
        icu::StringByteSink sink(&spelling);
        if (form != nullptr) {
            form->normalizeUTF8(0, name, sink, nullptr, status);
        }
        if (status <= U_ZERO_ERROR && spelling != name && std::ranges::count(spellings, spelling) == 0) {
            spellings.push_back(std::move(spelling));
        }
    }
    return spellings;
}

bool is_utf8(std::string_view text) {
    UErrorCode status = U_ZERO_ERROR;
    icu::StringPiece const bytes(text);
    u_strFromUTF8(nullptr, 0, nullptr, bytes.data(), bytes.length(), &status);
    return status != U_INVALID_CHAR_FOUND;
}

LegacyEncoding::LegacyEncoding(UConverter* converter) : converter_(converter, ucnv_close) {}

std::optional<LegacyEncoding> LegacyEncoding::called(std::string_view label) {
    auto const name = windows_meaning(lower_case(trim(label)));
    UErrorCode status = U_ZERO_ERROR;
    // ICU would take any other name for that of a file to load.
    auto const* const known = ucnv_getAlias(name.c_str(), 0, &status);
    auto* const converter = known != nullptr ? ucnv_open(known, &status) : nullptr;
    return converter != nullptr ? std::optional(LegacyEncoding(converter)) : std::nullopt;
}

std::string LegacyEncoding::to_utf8(std::string_view text) {
    UErrorCode status = U_ZERO_ERROR;
    std::string converted;
    icu::StringPiece const bytes(text);
    icu::UnicodeString(bytes.data(), bytes.length(), converter_.get(), status).toUTF8String(converted);
    return converted;
}

} // namespace quid::node
