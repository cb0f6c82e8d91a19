#include "quid/daemon/catalogue/copy/media.hpp"

#include "quid/daemon/catalogue/copy/words.hpp"

#include <charconv>
#include <map>

namespace quid::catalogue {
namespace {

using Clues = std::map<std::string, Media>;

Clues clues_from(std::initializer_list<std::pair<Media, char const*>> lists) {
    Clues clues;
    for (auto const& [media, words] : lists) {
        for (auto const& word : words_of(words)) {
            clues[word] = media;
        }
    }
    return clues;
}

Media media_in_words(std::vector<std::string> const& words, Clues const& clues) {
    Media media;
    for (auto const& word : words) {
        auto const clue = clues.find(word);
        media |= clue == clues.end() ? Media() : clue->second;
    }
    return media;
}

Media media_in_tags(std::vector<std::string> const& tags) {
    static auto const clues = clues_from({{medium::film, "film films movie movies"},
                                          {medium::series, "tv series show shows"},
                                          {medium::film | medium::series, "video videos anime documentary"},
                                          {medium::audio, "audio music album audiobook audiobooks podcast"},
                                          {medium::book, "book books ebook ebooks comic comics magazine"},
                                          {medium::software, "software app apps game games linux"}});
    Media media;
    for (auto const& tag : tags) {
        media |= media_in_words(words_of(tag), clues);
    }
    return media;
}

Media media_in_name(std::vector<std::string> const& words) {
    static auto const clues =
        clues_from({{medium::film | medium::series,
                     "mkv mp4 avi webm 480p 576p 720p 1080p 2160p bluray dvdrip webrip hdtv x264 x265 xvid hevc"},
                    {medium::audio, "flac mp3 ogg m4a m4b"},
                    {medium::book, "epub mobi azw3 pdf cbz cbr djvu"},
                    {medium::software, "exe msi dmg apk appimage amd64 arm64"}});
    if (!episode_terms(words).empty()) {
        return medium::series;
    }
    auto const media = media_in_words(words, clues);
    // A film's name may say what its sound is.
    return (media & medium::film).any() ? medium::film | medium::series : media;
}

/// Takes `mark` and a number of a few digits from the start of `text`, or leaves it as it is.
std::optional<std::int64_t> take_number(std::string_view& text, std::string_view mark, std::size_t most_digits = 4) {
    if (!text.starts_with(mark)) {
        return std::nullopt;
    }
    auto const rest = text.substr(mark.size());
    std::int64_t number = 0;
    auto const digits = static_cast<std::size_t>(std::from_chars(rest.begin(), rest.end(), number).ptr - rest.begin());
    if (digits == 0 || digits > most_digits) {
        return std::nullopt;
    }
    text = rest.substr(digits);
    return number;
}

} // namespace

Media media_of(Listing const& listing) {
    auto const tagged = media_in_tags(listing.tags);
    auto const media = tagged.any() ? tagged : media_in_name(words_of(listing.name));
    return media.any() ? media : medium::any;
}

std::string episode_term(std::int64_t season, std::optional<std::int64_t> episode) {
    return episode ? fmt::format("={}e{}", season, *episode) : fmt::format("={}", season);
}

std::string episode_terms(std::vector<std::string> const& words) {
    // "1920x1080" is no episode, and "4x4" hardly.
    constexpr std::size_t crossed_digits = 2;
    std::string terms;
    std::optional<std::int64_t> season;
    std::string_view previous;
    for (auto const& word : words) {
        std::string_view rest = word;
        std::string_view episode_mark = "e";
        auto named = take_number(rest, previous == "season" ? "" : "s");
        if (!named && word.size() > crossed_digits && word[word.size() - crossed_digits - 1] == 'x') {
            named = take_number(rest, "", crossed_digits);
            episode_mark = "x";
        }
        if (named && (rest.empty() || rest.starts_with(episode_mark))) {
            season = named;
            terms += episode_term(*season, std::nullopt) + ' ';
        }
        episode_mark = previous == "episode" ? "" : episode_mark;
        for (auto episode = take_number(rest, episode_mark); season && episode; episode = take_number(rest, "e")) {
            terms += episode_term(*season, episode) + ' ';
        }
        previous = word;
    }
    return terms;
}

} // namespace quid::catalogue
