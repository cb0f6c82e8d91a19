// A template as TOML.
#include "quid/base/text.hpp"
#include "quid/base/toml_limits.hpp"
#include "quid/certificates/template.hpp"

#include <fmt/chrono.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <functional>
#include <map>
#include <set>
#include <sstream>

namespace quid::cert {
namespace {

using Node = toml::node const&;

[[noreturn]] void refuse_at(Node node, std::string const& why) {
    throw Failure({fmt::format("line {}: {}", node.source().begin.line, why)});
}

template <class T>
T or_refuse_at(Node node, Result<T> result) {
    if (!result) {
        refuse_at(node, result.error().message);
    }
    return std::move(*result);
}

template <class T>
T value_at(Node node, std::string_view expected) {
    auto const value = node.value_exact<T>();
    return or_refuse_at<T>(node, value ? Result<T>(*value) : fail("{} is expected here", expected));
}

std::string text_at(Node node) {
    return value_at<std::string>(node, "a text in quotes");
}

std::string word_of_text(std::string_view text) {
    auto word = lower_case(trim(text));
    std::ranges::replace(word, '_', '-');
    return word;
}

/// One text stands for a list of one.
template <class Parse>
auto list_at(Node node, Parse const& parse) {
    std::vector<typename decltype(parse(std::string()))::value_type> items;
    auto const take = [&](Node item) { items.push_back(or_refuse_at(item, parse(text_at(item)))); };
    node.is_array() ? void(std::ranges::for_each(*node.as_array(), take)) : take(node);
    return items;
}

toml::table const& table_at(Node node) {
    if (!node.is_table()) {
        refuse_at(node, "a table is expected here");
    }
    return *node.as_table();
}

using Readers = std::map<std::string, std::function<void(Node)>>;

void read_table(Node node, Readers const& readers) {
    std::set<std::string> seen;
    for (auto const& [key, value] : table_at(node)) {
        auto const reader = readers.find(word_of_text(key.str()));
        if (reader == readers.end()) {
            std::vector<std::string> known;
            std::ranges::transform(readers, std::back_inserter(known), &Readers::value_type::first);
            refuse_at(value, fmt::format("`{}` is none of {}", printable(key.str()), fmt::join(known, ", ")));
        }
        if (!seen.insert(reader->first).second) {
            refuse_at(value, fmt::format("`{}` is given twice", reader->first));
        }
        reader->second(value);
    }
}

KeyUsage usage_at(Node node) {
    auto set = KeyUsage::none;
    for (auto const usage : list_at(node, [](std::string const& text) -> Result<KeyUsage> {
             auto const all = names_of(KeyUsage::last);
             auto const found = std::ranges::find(all, word_of_text(text), lower_case);
             if (found == all.end()) {
                 return fail("\"{}\" is none of {}", printable(text), fmt::join(all, ", "));
             }
             return static_cast<KeyUsage>(0x80U >> (found - all.begin()));
         })) {
        set = set | usage;
    }
    return set;
}

Result<std::string> parse_domain(std::string_view text) {
    text = trim(text);
    return std::string(text.substr(std::min(text.find_first_not_of("@*."), text.size())));
}

NameRule name_rule_at(Node node, NamePlace place, ObjectId attribute = {}) {
    NameRule rule{place, std::move(attribute)};
    if (auto const word = word_of_text(node.value_or("")); word == "hidden" || word == "shown") {
        rule.is_shown = word == "shown";
        return rule;
    }
    if (!node.is_table()) {
        refuse_at(node, R"(write "hidden", "shown", { is = "a value" } or { domain = "example.edu" })");
    }
    auto const texts = [](Node list, auto const& parse) {
        auto items = list_at(list, parse);
        // It would take every name.
        if (items.empty()) {
            refuse_at(list, "the list is empty");
        }
        return items;
    };
    read_table(node,
               {{"is", [&](Node n) { rule.values = texts(n, [](auto text) { return Result<std::string>(text); }); }},
                {"domain", [&](Node n) { rule.domains = texts(n, parse_domain); }},
                {"shown", [&](Node n) { rule.is_shown = value_at<bool>(n, "true or false"); }}});
    return rule;
}

ExtensionRule extension_rule_at(Node node, ObjectId id) {
    ExtensionRule rule{std::move(id)};
    if (word_of_text(node.value_or("")) == "hidden") {
        return rule;
    }
    if (!node.is_table()) {
        refuse_at(node, R"(write "hidden" or { hex = "3000" })");
    }
    read_table(node, {{"hex", [&](Node n) {
                           auto hex = text_at(n);
                           std::erase_if(hex, [](char letter) { return letter == ':' || letter <= ' '; });
                           rule.value = or_refuse_at(n, from_hex(hex));
                       }}});
    return rule;
}

/// The last second of that day in UTC.
Instant day_at(Node node) {
    using namespace std::chrono;
    auto const date = value_at<toml::date>(node, "a date without quotes, such as 2027-09-30,");
    return sys_days(year(date.year) / date.month / date.day) + days(1) - seconds(1);
}

constexpr std::array<std::string_view, 3> pseudonym_words{"none", "secret", "public-key"};
constexpr std::string_view attribute_prefix = "subject.";

void read_pseudonym(Node node, Template& form) {
    std::string const text(trim(text_at(node)));
    form.pseudonym =
        static_cast<PseudonymKind>(std::ranges::find(pseudonym_words, word_of_text(text)) - pseudonym_words.begin());
    if (form.pseudonym != PseudonymKind::attribute) {
        return;
    }
    if (!lower_case(text).starts_with(attribute_prefix)) {
        refuse_at(node, R"(write "secret", "public-key", "none", or an attribute such as "subject.serialNumber")");
    }
    form.identifier = or_refuse_at(node, parse_object_id(text.substr(attribute_prefix.size())));
}

Template template_at(Node top) {
    Template form;
    auto const limit = [](std::uint16_t& value) {
        return [&value](Node n) {
            value =
                static_cast<std::uint16_t>(std::clamp<std::int64_t>(value_at<std::int64_t>(n, "a number"), 0, 9999));
        };
    };
    auto const by_id = [](auto const& take) {
        return [take](Node table) {
            for (auto const& [key, value] : table_at(table)) {
                take(value, or_refuse_at(value, parse_object_id(key.str())));
            }
        };
    };
    auto const other_name = [&](NamePlace place) {
        return [&form, place](Node n) { form.names.push_back(name_rule_at(n, place)); };
    };
    Readers const usage{{"needs", [&](Node n) { form.needed_usage = usage_at(n); }},
                        {"forbids", [&](Node n) { form.forbidden_usage = usage_at(n); }},
                        {"purposes", [&](Node n) { form.purposes = list_at(n, parse_object_id); }}};
    Readers const names{{"email", other_name(NamePlace::email)}, {"dns", other_name(NamePlace::host)}};
    Readers const limits{{"bytes", limit(form.limits.bytes)},
                         {"subject-bytes", limit(form.limits.subject_bytes)},
                         {"attributes", limit(form.limits.attributes)},
                         {"extensions", limit(form.limits.extensions)},
                         {"names", limit(form.limits.names)}};
    read_table(top, {{"keys", [&](Node n) { form.keys = list_at(n, KeyKind::parse); }},
                     {"pseudonym", [&](Node n) { read_pseudonym(n, form); }},
                     {"guards", [&](Node n) { form.has_guards = value_at<bool>(n, "true or false"); }},
                     {"issued-by", [&](Node n) { form.issued_by = day_at(n); }},
                     {"hidden-intermediate",
                      [&](Node n) { form.hidden_intermediate = or_refuse_at(n, KeyKind::parse(text_at(n))); }},
                     {"usage", [&](Node n) { read_table(n, usage); }},
                     {"subject", by_id([&](Node n, ObjectId const& id) {
                          form.names.push_back(name_rule_at(n, NamePlace::subject, id));
                      })},
                     {"names", [&](Node n) { read_table(n, names); }},
                     {"extensions",
                      by_id([&](Node n, ObjectId const& id) { form.extensions.push_back(extension_rule_at(n, id)); })},
                     {"limits", [&](Node n) { read_table(n, limits); }}});
    // Two files that say the same must give the same policy, whatever their order and spelling.
    auto const sort = [](auto& list) { std::ranges::sort(list, {}, [](auto const& item) { return encode(item); }); };
    sort(form.keys);
    sort(form.purposes);
    sort(form.names);
    sort(form.extensions);
    return form;
}

std::string quoted_for_toml(std::string const& text) {
    std::ostringstream out;
    out << toml::toml_formatter(toml::value(text), toml::format_flags::allow_unicode_strings);
    return out.str();
}

template <class Item, class Name>
std::string toml_list(std::vector<Item> const& items, Name const& name) {
    std::vector<std::string> texts;
    std::ranges::transform(items, std::back_inserter(texts),
                           [&](Item const& item) { return quoted_for_toml(name(item)); });
    return texts.size() == 1 ? texts[0] : fmt::format("[{}]", fmt::join(texts, ", "));
}

std::string toml_list(std::vector<std::string> const& texts) {
    return toml_list(texts, std::identity());
}

std::string toml_key(std::string const& name) {
    return name.find_first_of(". ") == std::string::npos ? name : quoted_for_toml(name);
}

std::string line_of_rule(NameRule const& rule) {
    std::vector<std::string> parts;
    for (auto const& [key, texts] : {std::pair("is", &rule.values), std::pair("domain", &rule.domains)}) {
        if (!texts->empty()) {
            parts.push_back(fmt::format("{} = {}", key, toml_list(*texts)));
        }
    }
    return fmt::format("{} = {}\n", toml_key(rule.name()),
                       parts.empty()
                           ? quoted_for_toml(rule.is_shown ? "shown" : "hidden")
                           : fmt::format("{{ {}{} }}", fmt::join(parts, ", "), rule.is_shown ? ", shown = true" : ""));
}

} // namespace

Result<Template> Template::parse(std::string_view toml) {
    if (toml.find('\0') != std::string_view::npos) {
        return fail("it is not text in UTF-8: save it again with that encoding");
    }
    if (auto const excess = first_toml_excess(toml)) {
        return fail("line {}: {}", excess->line, excess->rule);
    }
    try {
        auto form = template_at(toml::parse(toml));
        QUID_CHECK(form.check());
        return form;
    } catch (toml::parse_error const& error) {
        return fail("line {}: {}", error.source().begin.line, printable(error.description()));
    } catch (Failure const& failure) {
        return fail("{}", failure.what());
    }
}

std::string Template::text() const {
    auto text = fmt::format("keys = {}\npseudonym = \"{}\"\nguards = {}\n",
                            toml_list(keys, [](KeyKind kind) { return lower_case(kind.name()); }),
                            pseudonym == PseudonymKind::attribute
                                ? std::string(attribute_prefix) + name_of(identifier)
                                : std::string(pseudonym_words.at(static_cast<std::size_t>(pseudonym))),
                            has_guards);
    if (issued_by) {
        text += fmt::format("issued-by = {:%F}\n", fmt::gmtime(unix_time(*issued_by)));
    }
    if (hidden_intermediate) {
        text += fmt::format("hidden-intermediate = \"{}\"\n", lower_case(hidden_intermediate->name()));
    }
    text += fmt::format("\n[usage]\nneeds = {}\nforbids = {}\npurposes = {}\n", toml_list(names_of(needed_usage)),
                        toml_list(names_of(forbidden_usage)), toml_list(purposes, name_of));
    for (bool const is_subject : {true, false}) {
        text += is_subject ? "\n[subject]\n" : "\n[names]\n";
        for (auto const& rule : names) {
            text += (rule.place == NamePlace::subject) == is_subject ? line_of_rule(rule) : "";
        }
    }
    text += "\n[extensions]\n";
    for (auto const& rule : extensions) {
        text += fmt::format("{} = {}\n", toml_key(name_of(rule.id)),
                            rule.value ? fmt::format(R"({{ hex = "{}" }})", to_hex(*rule.value)) : R"("hidden")");
    }
    return text +
           fmt::format("\n[limits]\nbytes = {}\nsubject-bytes = {}\nattributes = {}\nextensions = {}\nnames = {}\n",
                       limits.bytes, limits.subject_bytes, limits.attributes, limits.extensions, limits.names);
}

} // namespace quid::cert
