#include "quid/daemon/node/rss/markup.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/node/names/unicode.hpp"

#include <unicode/unistr.h>

#include <charconv>
#include <map>

namespace quid::node::rss {
namespace {

/// The value in `name=value` or `name="value"`.
std::string value_called(std::string_view name, std::string_view text) {
    auto const lower = lower_case(text);
    auto const place = lower.find(name);
    auto const start = place == std::string::npos ? place : lower.find_first_not_of("=\"' ", place + name.size());
    return start == std::string::npos ? "" : lower.substr(start, lower.find_first_of("\"'; ?", start) - start);
}

std::string in_utf8(std::string_view body, std::string_view content_type) {
    using namespace std::string_view_literals;
    std::vector<std::string> labels;
    if (body.starts_with("\xFF\xFE") || body.starts_with("<\0"sv)) {
        labels = {"utf-16le"};
    } else if (body.starts_with("\xFE\xFF") || body.starts_with("\0<"sv)) {
        labels = {"utf-16be"};
    } else if (!is_utf8(body)) { // other encodings hardly ever pass for it, and sites often mislabel it
        constexpr std::size_t longest_declaration = 200;
        labels = {value_called("encoding", body.substr(0, longest_declaration)), value_called("charset", content_type),
                  "windows-1252"};
    }
    for (auto const& label : labels) {
        if (auto encoding = label.empty() ? std::nullopt : LegacyEncoding::called(label)) {
            return encoding->to_utf8(body);
        }
    }
    return std::string(body);
}

std::map<std::string, UChar32, std::less<>> const& html_entities() {
    static auto const entities = [] {
        std::map<std::string, UChar32, std::less<>> all{
            {"amp", '&'},     {"lt", '<'},     {"gt", '>'},     {"quot", '"'},   {"apos", '\''},  {"ndash", U'–'},
            {"mdash", U'—'},  {"lsquo", U'‘'}, {"rsquo", U'’'}, {"ldquo", U'“'}, {"rdquo", U'”'}, {"bull", U'•'},
            {"hellip", U'…'}, {"trade", U'™'}, {"euro", U'€'},  {"oelig", U'œ'}, {"OElig", U'Œ'}};
        UChar32 letter = 0xA0;
        for (auto const& name :
             split("nbsp iexcl cent pound curren yen brvbar sect uml copy ordf laquo not shy reg macr deg plusmn sup2 "
                   "sup3 acute micro para middot cedil sup1 ordm raquo frac14 frac12 frac34 iquest Agrave Aacute Acirc "
                   "Atilde Auml Aring AElig Ccedil Egrave Eacute Ecirc Euml Igrave Iacute Icirc Iuml ETH Ntilde Ograve "
                   "Oacute Ocirc Otilde Ouml times Oslash Ugrave Uacute Ucirc Uuml Yacute THORN szlig agrave aacute "
                   "acirc atilde auml aring aelig ccedil egrave eacute ecirc euml igrave iacute icirc iuml eth ntilde "
                   "ograve oacute ocirc otilde ouml divide oslash ugrave uacute ucirc uuml yacute thorn yuml",
                   ' ')) {
            all.emplace(name, letter++);
        }
        return all;
    }();
    return entities;
}

bool is_fit_for_xml(UChar32 letter) {
    return letter == '\t' || letter == '\n' || letter == '\r' || (letter >= ' ' && letter < 0xD800) ||
           (letter >= 0xE000 && letter < 0xFFFE) || (letter >= 0x10000 && letter <= 0x10FFFF);
}

/// Takes a reference from the start of `text`, which is an ampersand, or else that alone.
UChar32 take_reference(std::string_view& text) {
    constexpr std::size_t longest = 12;
    text.remove_prefix(1);
    auto const end = text.substr(0, longest).find(';');
    if (end == std::string_view::npos) {
        return '&';
    }
    auto name = text.substr(0, end);
    UChar32 letter = 0;
    if (auto const known = html_entities().find(name); known != html_entities().end()) {
        letter = known->second;
    } else if (name.starts_with('#')) {
        bool const is_hex = name.starts_with("#x") || name.starts_with("#X");
        name.remove_prefix(is_hex ? 2 : 1);
        std::from_chars(name.begin(), name.end(), letter, is_hex ? 16 : 10);
    } else {
        return '&';
    }
    text.remove_prefix(end + 1);
    return is_fit_for_xml(letter) ? letter : ' ';
}

std::string with_numbered_references(std::string_view text) {
    std::string mended;
    while (!text.empty()) {
        if (text.front() == '&') {
            mended += fmt::format("&#{};", take_reference(text));
            continue;
        }
        auto const end = text.starts_with("<![CDATA[") ? text.find("]]>") : text.find_first_of("&<", 1);
        auto const kept = text.substr(0, end);
        mended += kept;
        text.remove_prefix(kept.size());
    }
    return mended;
}

} // namespace

std::string mended_xml(std::string_view body, std::string_view content_type) {
    auto whole = in_utf8(body, content_type);
    std::erase_if(whole, [](unsigned char byte) { return byte < ' ' && !is_fit_for_xml(byte); });
    std::string_view text = whole;
    // A byte order mark, blank lines or a script's warnings may come first.
    if (auto const declaration = text.find("<?xml "); declaration < text.find("<![CDATA[")) {
        text.remove_prefix(declaration + 1);
    }
    text.remove_prefix(std::min(text.find('<'), text.size()));
    return with_numbered_references(text);
}

std::string without_references(std::string_view text) {
    std::string plain;
    while (!text.empty()) {
        if (text.front() == '&') {
            icu::UnicodeString(take_reference(text)).toUTF8String(plain);
        } else {
            plain += text.front();
            text.remove_prefix(1);
        }
    }
    return plain;
}

} // namespace quid::node::rss
