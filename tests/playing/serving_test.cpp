// Real daemons serve their files to real players.
#include "quid/tests/support/catch.hpp"

#include "quid/base/text.hpp"
#include "quid/daemon/http/byte_range.hpp"
#include "quid/daemon/http/client.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/local_community/community.hpp"

#include <future>

namespace quid::test {
namespace {

std::string link_from(Daemon const& daemon, CommandLine const& options = {}) {
    CommandLine command{"play", "1"};
    command.insert(command.end(), options.begin(), options.end());
    return std::string(trim(daemon.quid(command)));
}

Result<http::Response> try_reading(std::string const& link, http::Request const& request = {}) {
    return http::Client({.timeout = patience}).send(or_throw(http::Url::parse(link)), request);
}

http::Response read_range(std::string const& link, std::string const& range) {
    return or_throw(try_reading(link, {.headers = {{"Range", range}}}));
}

/// At the viewer's speed limit, the whole film would take longer than a test waits.
void check_starts_and_seeks(Daemon const& viewer, std::filesystem::path const& film) {
    auto const link = link_from(viewer);
    auto const length =
        output_of({"ffprobe", "-v", "error", "-show_entries", "format=duration", "-of", "csv=p=0", link});
    CHECK(length.starts_with("200."));
    play_a_frame(link, 0);
    play_a_frame(link, 150);
    CHECK(read_range(link, "bytes=70000001-70600000").body == read_text(film).substr(70'000'001, 600'000));
    CHECK(viewer.field(1, "percentDone") < 1);
}

} // namespace

TEST_CASE("A Range header is read as RFC 9110 says") {
    using enum http::ByteRange::Kind;
    using Range = http::ByteRange;
    auto const [header, range] = GENERATE(table<char const*, Range>({
        {"", {whole, 0, 100}},
        {"bytes=0-", {part, 0, 100}},
        {" Bytes= 10 - 19 ", {part, 10, 20}},
        {"bytes=99-99", {part, 99, 100}},
        {"bytes=90-99999999999999999999999", {part, 90, 100}},
        {"bytes=-10", {part, 90, 100}},
        {"bytes=-500", {part, 0, 100}},
        {"bytes=100-", {past_the_end}},
        {"bytes=99999999999999999999999-", {past_the_end}},
        {"bytes=-0", {past_the_end}},
        {"bytes=20-10", {whole, 0, 100}},
        {"bytes=0-1,5-6", {whole, 0, 100}},
        {"bytes=-", {whole, 0, 100}},
        {"by-", {whole, 0, 100}},
        {"lines=1-2", {whole, 0, 100}},
    }));
    CAPTURE(header);
    CHECK(Range::asked_by(header, 100) == range);
}

TEST_CASE("An MP4 with its index at the end starts and seeks while it downloads, for free or paid") {
    LocalCommunity community;
    auto& seller = community.add_member(0);
    auto& viewer = community.add_member(3072);
    auto const film = write_film(seller / "stock" / "film.mp4", 200);
    auto const bytes = read_text(film);
    REQUIRE(bytes.rfind("moov") > bytes.size() * 99 / 100);
    viewer.limit_download(2000);

    bool const is_paid = GENERATE(false, true);
    CAPTURE(is_paid);
    viewer.add(seller.seed(film, is_paid ? CommandLine() : CommandLine{"--free"}), seller);
    check_starts_and_seeks(viewer, film);
    CHECK((viewer.field(1, "spent") > 0) == is_paid);
}

TEST_CASE("A link opens its one file, whole or in part, and never as a page") {
    Daemon daemon;
    auto const song = write_noise(daemon / "album" / "a \"song\"; 100%#?.MP3", 1'300'001);
    write_text(daemon / "album" / "empty", "");
    write_noise(daemon / "album" / "larger.html", 2'000'000);
    daemon.create(daemon / "album", {"--hybrid"});
    daemon.await(1, "state", "seeding");

    auto const link = link_from(daemon);
    auto const whole = or_throw(try_reading(link));
    CHECK(whole.status == 200);
    CHECK(whole.body == read_text(song));
    CHECK(http::header(whole.headers, "Content-Type") == "audio/mpeg");
    auto const tail = read_range(link, "bytes=-70000");
    CHECK(tail.status == 206);
    CHECK(http::header(tail.headers, "Content-Range") == "bytes 1230001-1300000/1300001");
    CHECK(tail.body == whole.body.substr(1'230'001));
    CHECK(read_range(link, "bytes=1300001-").status == 416);

    auto const empty = or_throw(try_reading(link_from(daemon, {"--file", "2"})));
    CHECK(empty.status == 200);
    CHECK(empty.body.empty());
    auto const page = or_throw(try_reading(link_from(daemon, {"--file", "3"})));
    CHECK(http::header(page.headers, "Content-Type") == "application/octet-stream");
    CHECK(http::header(page.headers, "Content-Disposition").starts_with("attachment"));
    CHECK(http::header(page.headers, "X-Content-Type-Options") == "nosniff");
    CHECK_THAT(daemon.try_quid({"play", "1", "--file", "4"}).err, Catch::Matchers::Contains("this torrent has 3"));

    auto const number = link.find("/0/") + 1;
    auto const key = number + 2;
    for (auto const& forged :
         {std::string(link).replace(number, 1, "2"), std::string(link).replace(key, 32, std::string(32, '0')),
          std::string(link).erase(key, 32), link.substr(0, number)}) {
        CAPTURE(forged);
        CHECK(or_throw(try_reading(forged)).status == 404);
    }
    CHECK(or_throw(try_reading(link, {.method = "POST", .body = "x"})).status == 405);

    daemon.quid({"pause", "1"});
    daemon.restart();
    CHECK(or_throw(try_reading(link)).body == whole.body);
    daemon.write_settings("rpc-password = \"another\"\n");
    daemon.restart();
    CHECK(or_throw(try_reading(link)).status == 404);
    CHECK(or_throw(try_reading(link_from(daemon))).status == 200);
}

TEST_CASE("A player is told of a file that will not come, and fetches none that is not wanted") {
    Daemon seeder;
    Daemon viewer;
    auto const first = write_noise(seeder / "pair" / "first.mkv", 900'000);
    write_noise(seeder / "pair" / "second.mkv", 900'000);
    auto const torrent = seeder.create(seeder / "pair", {"--hybrid"});
    viewer.quid({"add", torrent, "--only", "1", "--paused"});
    viewer.await(1, "state", "paused");
    auto const link = link_from(viewer);
    CHECK_THAT(viewer.try_quid({"play", "1"}).err, Catch::Matchers::Contains("paused"));
    CHECK(or_throw(try_reading(link)).status == 409);

    // The queue has no place, and the request waits until a peer is there.
    viewer.quid({"settings", "download-queue-size", "0"});
    viewer.quid({"resume", "1"});
    viewer.await(1, "state", "queued");
    auto reading = std::async([&] { return try_reading(link); });
    viewer.await(1, "waitReason", "no-peers");
    viewer.quid({"set", "1", "--peer", seeder.peer()});
    CHECK(or_throw(reading.get()).body == read_text(first));

    viewer.await(1, "state", "seeding");
    auto const unwanted = or_throw(try_reading(link_from(viewer, {"--file", "2"})));
    CHECK(unwanted.status == 409);
    CHECK_THAT(unwanted.body, Catch::Matchers::Contains("not among those to download"));
    CHECK(viewer.field(1, "files").at(1).at("bytesCompleted") == 0);
}

TEST_CASE("A waiting player holds up neither a removal nor the daemon's stop") {
    Daemon maker;
    Daemon viewer;
    viewer.quid({"settings", "download-queue-size", "0"});
    viewer.quid({"add", maker.create(write_noise(maker / "film.mkv", 500'000))});
    viewer.await(1, "state", "queued");
    auto reading = std::async([link = link_from(viewer)] { return try_reading(link); });
    viewer.await(1, "waitReason", "no-peers");
    if (GENERATE(false, true)) {
        viewer.quid({"remove", "1"});
    } else {
        CHECK(viewer.stop().status == 0);
    }
    REQUIRE(reading.wait_for(patience / 2) == std::future_status::ready);
    CHECK_FALSE(reading.get());
}

} // namespace quid::test
