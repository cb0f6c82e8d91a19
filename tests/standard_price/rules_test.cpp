// Relative prices, and the layouts of the parameters.
#include "quid/base/text.hpp"
#include "quid/cashlib/community/parameters.hpp"
#include "quid/p2p/policy/torrent_terms.hpp"
#include "quid/tests/cash_fixtures/bank_key.hpp"
#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/support/catch.hpp"

namespace quid::test {
namespace {

Bytes first_release_vector(std::string const& file, std::string const& name) {
    for (auto const& line : split(read_text(QUID_SOURCE "/tests/released/0.1.0/" + file), '\n')) {
        if (line.starts_with(name + " = ")) {
            return must(from_hex(line.substr(name.size() + 3)));
        }
    }
    throw std::runtime_error("there is no vector " + name);
}

struct Founder {
    Founder() {
        parameters.root_key = verifying_key(root);
        parameters.version = 1;
        parameters.bank.url = parameters.arbiter.server.url = "https://bank.example.org:7450";
        parameters.bank_keys = {test_bank_key().key};
        parameters.windows = {std::chrono::hours(1), std::chrono::hours(1)};
        parameters.purse_sizes = {1};
        parameters.largest_denomination = Credits{16};
    }

    SigningKey root = derive<SigningKey>(as_bytes("a founder"), "a root key");
    community::Parameters parameters;
};

} // namespace

TEST_CASE("a listed price covers what its publisher asks, and only a free one is free") {
    for (auto const standard : {Price{256}, Price{1000}, Price::standard, Price{3000}, Price{8192}}) {
        CAPTURE(count(standard));
        CHECK(at_standard(Price::standard, standard) == standard);
        CHECK(relative_to(standard, standard) == Price::standard);
        CHECK(at_standard(Price::free, standard) == Price::free);
        CHECK(relative_to(Price::free, standard) == Price::free);
        CHECK(at_standard(Price{1}, standard) > Price::free);
        CHECK(at_standard(Price::last, standard) <= Price::last);
        CHECK(relative_to(Price::last, standard) <= Price::last);
        for (std::int64_t asked = 1; asked < 5000; asked += 7) {
            auto const excess = count(at_standard(relative_to(Price{asked}, standard), standard)) - asked;
            REQUIRE(excess >= 0);
            REQUIRE(excess * count(Price::standard) < count(standard));
        }
    }
}

TEST_CASE("credits buy bytes at the standard price") {
    CHECK(bytes_bought_by(Credits{3}, Price::standard) == 3 * mebibyte);
    CHECK(bytes_bought_by(Credits{3072}, Price{2048}) == 3 * gibibyte / 2);
    CHECK(bytes_bought_by(Credits::last, Price{256}) > bytes_bought_by(Credits{1 << 30}, Price{256}));
}

TEST_CASE("what a torrent asks follows the standard price, unless the user typed it") {
    p2p::PaidMark const half{{}, Price{512}};
    CHECK(p2p::stance_of({.standard_price = Price{4096}}, half).price == Price{2048});
    CHECK(p2p::stance_of({.standard_price = Price{256}}, half).price == Price{128});
    CHECK(p2p::stance_of({.price = Price{700}, .standard_price = Price{256}}, half).price == Price{700});
    CHECK(p2p::stance_of({.free_rate = 1, .standard_price = Price{256}}, std::nullopt).price == Price{256});

    Price const paid{3000};
    CHECK(p2p::stance_of({}, half, paid).price == paid);
    CHECK(p2p::stance_of({.standard_price = Price{2048}}, half, paid).price == paid);
    CHECK(p2p::stance_of({.standard_price = Price{512}}, half, paid).price == Price{1500});
    CHECK(p2p::stance_of({.past_standards = {.highest = Price{3072}}}, half, paid).price == Price{1000});
}

TEST_CASE("the first release's parameters keep their bytes, and so their signatures and digests") {
    auto const released = first_release_vector("formats.vec", "community::Parameters 1");
    auto const parameters = must(decode<community::Parameters>(released));
    CHECK(parameters.standard_price == Price::standard);
    CHECK(encode(parameters) == released);
}

TEST_CASE("a list holds parameters in both layouts, and their signature covers the price") {
    Founder founder;
    std::vector<Signed<community::Parameters>> page;
    page.reserve(3);
    for (auto const price : {Price::standard, Price{2048}, Price::standard}) {
        founder.parameters.standard_price = price;
        page.push_back(sign(founder.root, founder.parameters));
        ++founder.parameters.version;
    }
    auto const received = must(decode<decltype(page)>(encode(page)));
    community::Charter charter(founder.parameters.id());
    must(charter.add(received.at(0)));
    for (auto const price : {Price::standard, Price{2049}}) {
        auto forged = received.at(1);
        forged.value.standard_price = price;
        require_refused(charter.add(forged), "another community");
    }
    must(charter.add(received.at(1)));
    CHECK(charter.current().standard_price == Price{2048});
    must(charter.add(received.at(2)));
    CHECK(charter.current().standard_price == Price::standard);

    for (auto const price : {Price::free, Price{255}, Price{8193}}) {
        founder.parameters.standard_price = price;
        require_refused(charter.add(sign(founder.root, founder.parameters)), "between 256 and 8192");
    }
}

TEST_CASE("parameters have one form, and a later layout asks for an upgrade") {
    Founder founder;
    auto const first = encode(founder.parameters);
    founder.parameters.standard_price = Price{2048};

    auto const with_price = [&](FormatVersion layout, std::string const& price) {
        auto const hex = to_hex(first);
        auto const after_root_key = 2 * (1 + VerifyingKey().bytes.size());
        return must(from_hex(fmt::format("{}00000000{:02x}{}{}", hex.substr(0, after_root_key), layout,
                                         hex.substr(after_root_key), price)));
    };
    CHECK(encode(founder.parameters) == with_price(2, "0000000000000800"));
    require_refused(decode<community::Parameters>(with_price(2, "0000000000000400")), "longer layout");
    require_refused(decode<community::Parameters>(with_price(4, "0000000000000800")), "newer version");
}

} // namespace quid::test
