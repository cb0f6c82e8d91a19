// Torznab and RSS, asked as Prowlarr, Sonarr and Radarr ask, and read with a strict parser.
#include "members.hpp"

#include "quid/daemon/http/client.hpp"

#include <expat.h>

namespace quid::test {
namespace {

struct Element {
    std::string name;
    std::map<std::string, std::string> attributes;
    std::string text;
};

/// Each element, in the order of their starts.
struct Document {
    explicit Document(std::string const& xml) {
        std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> const parser(XML_ParserCreate(nullptr), XML_ParserFree);
        XML_SetUserData(parser.get(), &elements);
        XML_SetStartElementHandler(parser.get(), [](void* data, char const* name, char const** pairs) {
            auto& element = static_cast<std::vector<Element>*>(data)->emplace_back(Element{name});
            for (; *pairs != nullptr; pairs += 2) {
                element.attributes[pairs[0]] = pairs[1];
            }
        });
        XML_SetCharacterDataHandler(parser.get(), [](void* data, char const* text, int size) {
            if (std::string_view const part(text, size); part != "\n") {
                static_cast<std::vector<Element>*>(data)->back().text += part;
            }
        });
        INFO(xml);
        REQUIRE(XML_Parse(parser.get(), xml.data(), static_cast<int>(xml.size()), XML_TRUE) == XML_STATUS_OK);
    }

    /// The text, or one attribute, of each element of that name.
    [[nodiscard]] std::vector<std::string> all(std::string const& name, std::string const& attribute = "") const {
        std::vector<std::string> values;
        for (auto const& element : elements) {
            if (element.name == name) {
                values.push_back(attribute.empty() ? element.text : element.attributes.at(attribute));
            }
        }
        return values;
    }

    [[nodiscard]] std::vector<std::string> torznab(std::string const& name) const {
        std::vector<std::string> values;
        for (auto const& element : elements) {
            if (element.name == "torznab:attr" && element.attributes.at("name") == name) {
                values.push_back(element.attributes.at("value"));
            }
        }
        return values;
    }

    /// Without the channel's.
    [[nodiscard]] std::vector<std::string> titles() const {
        auto const found = all("title");
        REQUIRE_FALSE(found.empty());
        return {found.begin() + 1, found.end()};
    }

    std::vector<Element> elements;
};

http::Response fetch_feed(std::string const& url) {
    return must(http::Client().get(must(http::Url::parse(url))));
}

} // namespace

TEST_CASE("Torznab and RSS serve the catalogue") {
    using Texts = std::vector<std::string>;
    LocalCommunity community;
    auto& alice = community.add_member(100);
    auto const remote = alice.quid_json({"remote"});
    std::string const key = remote.at("apikey");
    std::string const api = remote.at("torznab").get<std::string>() + "/api?";
    auto const ask = [&](std::string const& query) {
        return Document(fetch_feed(api + query + "&apikey=" + key).body);
    };

    std::string const episode = "Grey's.Show.S01E02.720p";
    std::string const daily = "News.2020.01.15.HDTV";
    std::string const film = "Some.Film.2020.mkv";
    std::string const hostile = "]]></title><error code=\"100\"/>&amp; \xEF\xBF\xBF";
    share(alice, episode);
    share(alice, daily);
    auto const film_hash = share(alice, film);
    share(alice, "unknown", {"--price", "0"});
    alice.quid({"publish", episode});
    alice.quid({"publish", daily, "--tag", "tv"});
    alice.quid({"publish", film, "--tag", "movie"});
    alice.quid({"publish", "unknown", "--name", hostile, "--description", "<script>\n" + hostile, "--tag", hostile});
    REQUIRE(eventually([&] { return names_found(alice).size() == 4; }));
    auto const shown = hostile.substr(0, hostile.size() - 3) + "\uFFFD";

    auto const caps = ask("t=caps");
    CHECK(caps.all("tv-search", "supportedParams") == Texts{"q,season,ep"});
    CHECK_THAT(caps.all("subcat", "id"), Catch::VectorContains(std::string("5040")));

    std::string const sonarr = "t=tvsearch&cat=5030,5040&extended=1&offset=0&limit=100";
    CHECK(ask(sonarr).titles() == Texts{shown, daily, episode});
    CHECK(ask(sonarr + "&q=Greys%20Show&season=1&ep=2").titles() == Texts{episode});
    CHECK(ask(sonarr + "&q=Greys+Show&season=1").titles() == Texts{episode});
    CHECK(ask(sonarr + "&q=Greys+Show&season=1&ep=3").titles().empty());
    CHECK(ask(sonarr + "&q=News&season=2020&ep=01/15").titles() == Texts{daily});
    CHECK(ask(sonarr + "&q=News&season=2020&ep=01%2F16").titles().empty());
    CHECK(ask(sonarr + "&tvdbid=5").titles().empty());
    CHECK(ask("t=movie&cat=2000,2010,2020").titles() == Texts{shown, film});
    CHECK(ask("t=search&extended=1&offset=1&limit=2").titles() == Texts{film, daily});

    auto const untold = ask(sonarr + "&q=script");
    CHECK(untold.torznab("category") == Texts{"5030", "5040", "8000"});
    CHECK(untold.torznab("downloadvolumefactor") == Texts{"0"});
    CHECK(untold.all("error").empty());
    CHECK_THAT(untold.all("description").at(1), Catch::Contains("<br>&lt;script&gt;<br>]]&gt;"));

    auto const radarr = ask("t=search&cat=2000&q=Some%20Film%202020");
    CHECK(radarr.torznab("infohash") == Texts{film_hash});
    CHECK(radarr.torznab("size") == Texts{"2097152"});
    CHECK(radarr.all("enclosure", "type") == Texts{"application/x-bittorrent"});
    // An entry's link has only the hash that names it.
    std::string link = alice.field(3, "magnetLink");
    if (auto const v2 = link.find("&xt=urn:btmh:"); v2 != std::string::npos) {
        link.erase(v2, link.find('&', v2 + 1) - v2);
    }
    CHECK(radarr.all("enclosure", "url") == Texts{link});
    CHECK(radarr.torznab("magneturl") == radarr.all("enclosure", "url"));
    CHECK_THAT(radarr.all("pubDate").at(0), Catch::Matches(R"(\w{3}, \d\d \w{3} \d{4} \d\d:\d\d:\d\d \+0000)"));

    CHECK(ask("t=nothing").all("error", "code") == Texts{"202"});
    CHECK(ask("t=search&limit=%3C%00%ff%").all("error", "code") == Texts{"201"});

    std::string const rss = remote.at("rss");
    CHECK(Document(fetch_feed(rss + "&q=2020").body).titles() == Texts{film, daily});
    CHECK(Document(fetch_feed(rss + "&q=2020&tag=TV").body).titles() == Texts{daily});

    // The key opens the feeds and nothing else, and nothing else opens them.
    std::string const password = remote.at("password");
    for (auto const& wrong : Texts{"", "&apikey=", "&apikey=" + password, "&apikey=" + key.substr(1)}) {
        CHECK(Document(fetch_feed(fmt::format("{}t=search{}", api, wrong)).body).all("error", "code") == Texts{"100"});
        CHECK(fetch_feed(rss.substr(0, rss.find('?') + 1) + wrong).status == 403);
    }
    for (auto const* const path : {"/transmission/rpc", "/metrics", "/rss/../metrics"}) {
        CHECK(fetch_feed(fmt::format("http://127.0.0.1:{}{}?apikey={}", alice.rpc_port(), path, key)).status == 401);
    }
    alice.restart();
    CHECK(ask("t=search").titles().size() == 4);
}

} // namespace quid::test
