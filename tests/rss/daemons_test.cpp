// Real daemons that follow feeds.
#include "quid/tests/support/catch.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/http/server.hpp"
#include "quid/daemon/node/rss/store.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"

namespace quid::test {
namespace {

using Catch::Contains;

/// Serves a feed at /rss, and the pages that it is given.
class FeedSite {
public:
    FeedSite()
        : server_(must(http::Server::start({}, [this](http::Request const& request) { return answer(request); }))) {}

    [[nodiscard]] std::string url(std::string const& path, std::string const& login = "") const {
        return fmt::format("http://{}127.0.0.1:{}{}", login, server_->port(), path);
    }

    void serve(std::string const& path, std::string const& body) {
        std::scoped_lock const lock(mutex_);
        pages_[path] = body;
    }

    void list(std::string const& title, std::string const& link, std::string const& fields = "") {
        std::scoped_lock const lock(mutex_);
        items_ = fmt::format("<item><title>{0}</title><guid>{0}</guid><link>{1}</link>{2}</item>{3}", title, link,
                             fields, items_);
    }

    /// Lists a torrent that nobody seeds, as /NAME.
    void release(std::string const& title, std::string const& name, int size = 10) {
        serve('/' + name, fmt::format("d4:infod6:lengthi{}e4:name{}:{}12:piece lengthi16384e6:pieces20:{}ee", size,
                                      name.size(), name, std::string(20, 'x')));
        list(title, '/' + name);
    }

    [[nodiscard]] std::vector<http::Headers> requests_for(std::string const& path) {
        std::scoped_lock const lock(mutex_);
        return requests_[path];
    }

private:
    http::Response answer(http::Request const& request) {
        std::scoped_lock const lock(mutex_);
        auto const path = request.target.substr(0, request.target.find('?'));
        requests_[path].push_back(request.headers);
        pages_["/rss"] = "<rss><channel><title>Site</title>" + items_ + "</channel></rss>";
        return pages_.contains(path) ? http::Response{.body = pages_[path]} : http::plain_text(404, "none");
    }

    std::mutex mutex_;
    std::string items_;
    std::map<std::string, std::string> pages_;
    std::map<std::string, std::vector<http::Headers>> requests_;
    std::unique_ptr<http::Server> server_;
};

Json rss_item(Daemon const& daemon, std::string const& title) {
    auto const reply = daemon.call("rss-items");
    for (auto const& item : reply.at("items")) {
        if (item.at("title") == title) {
            return item;
        }
    }
    return Json::object();
}

std::string fate_of(Daemon const& daemon, std::string const& title) {
    auto const item = rss_item(daemon, title);
    return item.value("state", "absent") + ": " + item.value("note", "");
}

Json field_of_item(Daemon const& daemon, std::string const& title, std::string const& field) {
    return daemon.field(rss_item(daemon, title).at("hash"), field);
}

} // namespace

TEST_CASE("A rule adds each new item once, and leaves the back list alone") {
    FeedSite site;
    FeedSite other_site;
    Daemon daemon;
    site.release("Show S01E01 720p", "e1");
    CHECK_THAT(daemon.quid({"rss"}), Contains("no RSS feeds"));
    CHECK(daemon.try_quid({"rss", "rule", "add", "show"}).status == 2);
    daemon.quid({"rss", "rule", "add", "tv", "--contains", "show", "--excludes", "cam", "--episodes-once", "--label",
                 "tv", "--save", daemon / "tv", "--paused", "--max-size", "1K"});
    auto const address = site.url("/rss?passkey=SECRET", "me:SECRET@");
    CHECK_THAT(daemon.quid({"rss", "add", address, "--cookies", "pass=SECRET"}), Contains("Site"));
    CHECK_THAT(daemon.try_quid({"rss", "add", address}).err, Contains("already"));
    CHECK_THAT(daemon.quid({"rss", "rule", "preview", "tv"}), Contains("Show S01E01"));
    CHECK(daemon.quid_json({"rss", "rule", "preview", "--contains", "other"}).empty());
    CHECK(daemon.torrent_count() == 0);

    site.release("Show S01E02 720p", "e2");
    site.release("Show.S01E02.1080p", "e2-again");
    site.release("Show S01E03 CAM", "e3");
    site.release("Show S01E04 huge", "e4", 2000);
    site.list("Show S01E05", other_site.url("/e5?passkey=SECRET"));
    site.list("Show S01E06", "file://" + write_text(daemon / "local.torrent", "").string());
    daemon.quid({"rss", "refresh"});
    REQUIRE(daemon.torrent_count() == 1);
    CHECK(daemon.field(1, "name") == "e2");
    CHECK(daemon.field(1, "labels") == Json::array({"tv"}));
    CHECK(daemon.field(1, "downloadDir") == (daemon / "tv").string());
    daemon.await(1, "state", "paused");
    CHECK_THAT(fate_of(daemon, "Show.S01E02.1080p"), Contains("skipped") && Contains("this episode"));
    CHECK(site.requests_for("/e2-again").empty());
    CHECK(fate_of(daemon, "Show S01E03 CAM") == "listed: ");
    CHECK_THAT(fate_of(daemon, "Show S01E04 huge"), Contains("skipped") && Contains("size"));
    CHECK_THAT(fate_of(daemon, "Show S01E05"), Contains("waiting") && Contains("404"));
    CHECK_THAT(fate_of(daemon, "Show S01E06"), Contains("listed") && Contains("neither"));

    auto const own = site.requests_for("/e2").back();
    CHECK(http::header(own, "Cookie") == "pass=SECRET");
    CHECK_FALSE(http::header(own, "Authorization").empty());
    auto const foreign = other_site.requests_for("/e5").back();
    CHECK(http::header(foreign, "Cookie").empty());
    CHECK(http::header(foreign, "Authorization").empty());

    CHECK(daemon.try_quid({"rss", "add", site.url("/gone?passkey=SECRET"), "--name", "gone"}).status == 1);
    CHECK_THAT(daemon.quid({"log", "--level", "warning"}), Contains("gone cannot be read") && !Contains("has added"));
    CHECK_THAT(daemon.process().err() + daemon.quid({"rss"}), !Contains("SECRET"));
    daemon.quid({"rss", "remove", "gone"});

    // What the user has removed stays away, also under another title.
    Process follower({quid_program(), "log", "--follow", "--dir", daemon.dir()});
    REQUIRE(eventually([&] { return follower.out().find("has added Show S01E02") != std::string::npos; }));
    daemon.quid({"remove", "1"});
    daemon.restart(SIGKILL);
    site.list("Show, the best episode", "/e2");
    other_site.release("", "e5");
    daemon.quid({"rss", "refresh"});
    CHECK_THAT(fate_of(daemon, "Show, the best episode"), Contains("added before"));
    CHECK(field_of_item(daemon, "Show S01E05", "name") == "e5");
    CHECK(daemon.torrent_count() == 1);
    CHECK(eventually([&] { return follower.out().find("has added Show S01E05") != std::string::npos; }));

    daemon.quid({"rss", "rule", "set", "tv", "--existing"});
    CHECK(field_of_item(daemon, "Show S01E01 720p", "name") == "e1");
    daemon.quid({"rss", "take", rss_item(daemon, "Show S01E03 CAM").at("id").dump()});
    CHECK(daemon.torrent_count() == 3);

    daemon.quid({"rss", "rule", "set", "tv", "--feed", "Site"});
    CHECK_THAT(daemon.quid({"rss", "remove", "Site"}), Contains("off now"));
    CHECK(daemon.call("rss-get").at("rules").at(0).at("enabled") == false);
}

TEST_CASE("A kill in the middle of adding neither loses an item nor adds it twice, and a damaged store is repaired") {
    FeedSite site;
    Daemon daemon;
    site.release("arrived", "arrived");
    site.release("lost", "lost");
    daemon.quid({"rss", "add", site.url("/rss")});
    daemon.quid({"rss", "rule", "add", "all", "--contains", "*", "--existing"});
    daemon.quid({"remove", "lost"});
    daemon.stop();
    auto const file = daemon.dir() / node::rss::rss_file;
    {
        node::rss::RssStore records(must(store::Database::open(file, node::rss::rss_schema)));
        for (auto& item : records.current_items()) {
            item.state = api::RssItemState::waiting;
            item.is_being_added = true;
            records.save(item);
        }
    }
    daemon.start();
    daemon.quid({"remove", "arrived"});
    daemon.quid({"rss", "refresh"});
    CHECK(daemon.torrent_count() == 1);
    CHECK(field_of_item(daemon, "lost", "name") == "lost");
    CHECK_THAT(fate_of(daemon, "arrived"), Contains("added: "));

    daemon.stop();
    write_text(file, std::string(10'000, 'x'));
    daemon.start();
    CHECK_THAT(daemon.try_quid({"rss"}).err, Contains("quid repair"));
    daemon.stop();
    CHECK_THAT(daemon.quid({"repair"}), Contains("rss.db is damaged"));
    daemon.start();
    daemon.quid({"rss", "add", site.url("/rss")});
}

TEST_CASE("A rule spends nothing without a cap, and with one no more than that") {
    LocalCommunity community;
    auto& seller = community.add_member(0);
    auto& buyer = community.add_member(500);
    auto const feed_path = buyer.call("catalogue-feeds").at("rss").get<std::string>();
    auto const publish = [&](std::string const& name, CommandLine const& options) {
        seller.create(write_noise(seller / name, 1 << 20), options);
        seller.quid({"publish", name});
    };
    publish("gift", {"--price", "0"});
    publish("first", {"--price", "10240"});
    publish("second", {"--price", "10240"});
    REQUIRE(eventually([&] { return buyer.quid_json({"search"}).size() == 3; }));
    buyer.quid({"rss", "add", fmt::format("http://127.0.0.1:{}{}", buyer.rpc_port(), feed_path)});

    buyer.quid({"rss", "rule", "add", "all", "--contains", "*", "--existing"});
    CHECK_THAT(fate_of(buyer, "first"), Contains("waiting") && Contains("spends nothing"));
    buyer.await(rss_item(buyer, "gift").at("hash"), "state", "seeding");
    auto const cost = rss_item(buyer, "first").at("cost").get<std::int64_t>();
    REQUIRE(cost >= 10);

    buyer.quid({"rss", "rule", "set", "all", "--cap", std::to_string(cost + 9)});
    CHECK_THAT(fate_of(buyer, "first"), Contains("above the price limit"));
    buyer.quid({"rss", "rule", "set", "all", "--max-price", "10240", "--budget", "9"});
    CHECK_THAT(fate_of(buyer, "first"), Contains("budget for one torrent"));
    CHECK(buyer.torrent_count() == 1);

    buyer.quid({"rss", "rule", "set", "all", "--budget", "none"});
    REQUIRE(buyer.torrent_count() == 2);
    buyer.await(2, "state", "seeding");
    REQUIRE(payments_settle({&seller, &buyer}));
    auto const spent = buyer.credits("spent");
    CHECK(spent >= 10);
    CHECK(eventually([&] { return buyer.call("rss-get").at("rules").at(0).at("used") == spent; }));

    // Neither a restart nor removing what was bought gives the cap back.
    std::string const left = buyer.field(2, "name") == "first" ? "second" : "first";
    auto const sold_link = buyer.field(2, "magnetLink").get<std::string>();
    buyer.quid({"remove", "2"});
    buyer.restart(SIGKILL);
    buyer.quid({"rss", "refresh"});
    CHECK_THAT(fate_of(buyer, left), Contains("waiting") && Contains("has left"));
    auto const id = rss_item(buyer, left).at("id").dump();
    CHECK_THAT(buyer.try_quid({"rss", "take", id}).err, Contains("give it a budget"));
    buyer.quid({"rss", "take", id, "--budget", std::to_string(cost)});
    CHECK(buyer.torrent_count() == 2);

    // A link that hides its torrent's price gets no budget, and one that hides its size is not added.
    FeedSite site;
    std::string const unlisted = "magnet:?xt=urn:btih:" + std::string(40, 'b');
    site.list("hidden price", "magnet:?dn=a&xt=urn:btih:" + std::string(40, 'a'));
    site.list("hidden size", unlisted + sold_link.substr(sold_link.find("&x.quid=")));
    buyer.quid({"rss", "add", site.url("/rss")});
    buyer.quid({"rss", "rule", "set", "all", "--cap", "400", "--existing"});
    CHECK(field_of_item(buyer, "hidden price", "ownBudget") == 0);
    CHECK_THAT(fate_of(buyer, "hidden size"), Contains("cost is not known"));

    // At 10 credits for a MiB, the budget covers a size that the feed has rounded down.
    site.list("rounded", unlisted + sold_link.substr(sold_link.find("&x.quid=")), "<size>10 MiB</size>");
    buyer.quid({"rss", "refresh"});
    CHECK(field_of_item(buyer, "rounded", "ownBudget") >= 105);
}

} // namespace quid::test
