#include "office.hpp"
#include "quid/daemon/http/server.hpp"

#include <numeric>

namespace quid::test {

using namespace std::chrono_literals;
using Catch::Matchers::Contains;

TEST_CASE("With default settings an RSA certificate opens one account, and the bank keeps nothing of it") {
    Office office(rsa_2048);
    LocalCommunity community;
    auto& key = TestKey::numbered(rsa_2048, 1);
    auto const draft = office.authority.draft(key, 0x5EA1ED, "Lovelace");
    auto const certificate = saved(office.folder / "ada.crt", office.authority.sign(draft));
    auto const key_file = saved(office.folder / "ada.key", key.pem());
    MemberDaemon ada;
    require_failure(ada.try_quid({"join", community.link(), "--certificate", certificate, "--key", key_file}),
                    "takes no certificates");

    auto const link = office.admit(community, {"--crl", saved(office.folder / "crl", office.authority.revoke({9}))});
    CHECK(link == community.link());
    require_failure(ada.try_quid({"join", link}), "join with your certificate");
    auto const joined = ada.try_quid({"join", link, "--certificate", certificate, "--key", key_file});
    REQUIRE_THAT(joined.out, Contains("It holds 100 credits"));
    CHECK_THAT(joined.err, Contains("CN=Staff,O=Example University, with a key of the kind RSA-2048"));
    REQUIRE(eventually([&] { return ada.credits("coins") > 0; }));
    CHECK(community.audit().at("granted") == 100);

    // Neither a renewal with the same key, nor new terms, make another holder of it.
    office.admit(community, {"--template", saved(office.folder / "cards.toml", "guards = false")});
    MemberDaemon again;
    require_failure(again.try_quid({"join", link, "--certificate", office.issue(key, 2)}), "already been used");
    CHECK(community.quid_json({"bank", "accounts"}).size() == 1);
    require_failure(community.try_quid({"bank", "admit", "--ca", office.authority_file, "--credit", "1", "--template",
                                        office.form("pseudonym = 'public-key'")}),
                    "another kind of pseudonym");

    auto const modulus = cert::public_numbers(key.get(), rsa_2048);
    for (auto const& folder : {community.dir(), ada.dir()}) {
        for (auto const& entry : std::filesystem::recursive_directory_iterator(folder)) {
            auto const stored = entry.is_regular_file() ? read_text(entry.path()) : "";
            CHECK(stored.find("Lovelace") == std::string::npos);
            CHECK(stored.find(as_text(ByteView(modulus).first(16))) == std::string::npos);
        }
    }
}

TEST_CASE("A certificate that does not fit is refused on the holder's machine, with the reason") {
    Office office;
    LocalCommunity community;
    auto const link =
        office.admit(community, {"--template", office.form("keys = 'p-256'\nnames.email = { domain = 'example.edu' }"),
                                 "--crl", saved(office.folder / "crl", office.authority.revoke({66}))});
    auto& key = TestKey::numbered(p_256, 1);
    MemberDaemon holder;
    auto const join = [&](std::function<void(Draft&)> const& change) {
        auto draft = office.authority.draft(key);
        change(draft);
        return holder.try_quid({"join", link, "--certificate", office.issue(key, draft)});
    };
    require_failure(join([](Draft& d) { d.not_after = der_time(wall_clock() - 1min); }), "it has expired");
    require_failure(join([](Draft& d) { d.not_before = der_time(wall_clock() + 10min); }), "not valid yet");
    require_failure(join([](Draft& d) { d.serial = {2, 1, 66}; }), "it is revoked");
    require_failure(join([](Draft& d) { d.issuer = der_name({{"CN", "Guest\x1b[2J"}}); }),
                    "another authority, CN=Guest\\1B");
    require_failure(join([](Draft& d) { d.extensions.erase("subjectAltName"); }), "email in the domain example.edu");
    require_failure(join([](Draft& d) { d.set("nsComment", der_text(0x16, std::string(200, 'x'))); }), "bytes longer");
    require_failure(join([](Draft& d) { d.key = TestKey::numbered(rsa_2048, 1).public_der(); }), "its key is RSA-2048");
    require_failure(join([](Draft& d) { d.key = TestKey::numbered(p_256, 2).public_der(); }), "key does not belong");
    require_failure(holder.try_quid({"join", link, "--certificate", office.authority_file}), "give your own");
    CHECK(community.quid_json({"bank", "accounts"}).empty());

    // One that was issued this second need not wait for the next hour.
    CHECK(join([](Draft& d) { d.not_before = der_time(wall_clock()); }).status == 0);
}

TEST_CASE("The bank keeps its CRLs fresh, and takes no older or forged one") {
    Office office;
    std::mutex mutex;
    auto served = office.authority.revoke({}, wall_clock() - 1h);
    auto const site = must(http::Server::start({}, [&](http::Request const&) {
        std::scoped_lock const lock(mutex);
        return http::Response{.body = std::string(as_text(served))};
    }));
    auto const file = saved(office.folder / "crl", office.authority.revoke({}, wall_clock() - 1h));
    LocalCommunity community;
    auto const link = office.admit(community, {"--template", office.form(), "--crl", file, "--crl",
                                               fmt::format("http://127.0.0.1:{}/staff.crl", site->port())});
    auto const shows = [&](std::string const& text) {
        return eventually([&] { return community.quid({"bank", "admit"}).find(text) != std::string::npos; });
    };
    auto const logs = [&](std::string const& text) {
        return eventually([&] { return community.process().err().find(text) != std::string::npos; });
    };
    saved(file, office.authority.revoke({1}));
    REQUIRE(shows("with 1 revoked"));
    MemberDaemon holder;
    auto& key = TestKey::numbered(p_256, 1);
    require_failure(holder.try_quid({"join", link, "--certificate", office.issue(key, 1)}), "it is revoked");

    saved(file, office.authority.revoke({}, wall_clock() - 1h));
    CHECK(logs("older than the one"));
    saved(file, TestAuthority(TestKey::numbered(p_256, 2), "Staff").revoke({}));
    CHECK(logs("not signed by any"));
    auto const scoped = [&](Bytes const& scope) {
        return office.authority.revoke({}, wall_clock(), 24h,
                                       der_extension("issuingDistributionPoint", der(0x30, {scope}), true));
    };
    saved(file, scoped(der(0xA0, {der(0xA0, {der_text(0x86, "http://ca.example.edu/part-2.crl")})})));
    CHECK(logs("for other certificates"));
    saved(file, scoped(der(0x82, {{0xFF}})));
    CHECK(logs("only for authorities"));
    CHECK(shows("with 1 revoked"));

    // A URL is read each hour, and at a start.
    {
        std::scoped_lock const lock(mutex);
        served = office.authority.revoke({2, 3}, wall_clock() - 1min, 1min);
    }
    community.stop();
    community.start();
    REQUIRE(shows("with 3 revoked"));
    CHECK(logs("Nobody can join with a certificate"));
    require_failure(holder.try_quid({"join", link, "--certificate", office.issue(key, 4)}), "a CRL ran out");
}

TEST_CASE("A CRL that takes many parts reaches the holder whole") {
    Office office;
    std::vector<std::uint32_t> serials(30'000);
    std::iota(serials.begin(), serials.end(), 1);
    LocalCommunity community;
    auto const link = office.admit(community, {"--template", office.form(), "--crl",
                                               saved(office.folder / "crl", office.authority.revoke(serials))});
    MemberDaemon holder;
    auto& key = TestKey::numbered(p_256, 1);
    require_failure(holder.try_quid({"join", link, "--certificate", office.issue(key, 30'000)}), "it is revoked");
    holder.quid({"join", link, "--certificate", office.issue(key, 30'001)});
    CHECK(holder.credits("total") == 100);
}

TEST_CASE("The operator is refused terms that are unsafe or make no sense") {
    Office office;
    LocalCommunity community;
    auto const admit = [&](CommandLine options) {
        options.insert(options.begin(), {"bank", "admit", "--credit", "5"});
        return community.try_quid(options);
    };
    auto const& ca = office.authority_file;
    require_failure(admit({}), "at least --ca and --credit", 2);
    require_failure(admit({"--ca", office.issue(TestKey::numbered(p_256, 1))}), "may not issue");
    require_failure(admit({"--ca", office.form()}), "holds no certificate");
    require_failure(admit({"--ca", ca, "--template", office.form("subject.CN = 'shown'")}), "must learn no name");
    require_failure(admit({"--ca", ca, "--template", office.form("pseudonym = 'none'")}), "any number of accounts");
    require_failure(admit({"--ca", ca, "--template", office.form("\ngaurds = false")}), "line 2: `gaurds`");
    auto const crl = office.folder / "crl";
    require_failure(admit({"--ca", ca, "--crl", saved(crl, office.authority.revoke({}, wall_clock() - 2h, 1h))}),
                    "ran out");
    TestAuthority const guest(TestKey::numbered(p_256, 2), "Guest", &office.authority);
    require_failure(admit({"--ca", ca, "--crl", saved(crl, guest.revoke({}))}), "not signed by any");
    CHECK_THAT(community.quid({"bank", "admit"}), Contains("open no account"));

    // Of a chain, only the last authority issues to holders.
    auto const chain = saved(office.folder / "chain.pem", read_text(ca) + pem_of("CERTIFICATE", guest.certificate()));
    CHECK_THAT(admit({"--ca", chain}).err, Contains("Without a --crl from CN=Guest"));
    CHECK_THAT(community.quid({"bank", "admit"}), Contains("Authority: CN=Guest") && !Contains("CN=Staff"));
    CHECK_THAT(community.quid({"bank", "admit", "--off"}), Contains("open no account"));
    MemberDaemon holder;
    require_failure(holder.try_quid({"join", community.link(), "--certificate", ca}), "takes no certificates");
}

TEST_CASE("A bank that is restored from before a holder joined learns again that the key is used") {
    Office office;
    LocalCommunity community;
    auto const link = office.admit(community, {"--template", office.form()});
    community.stop();
    std::filesystem::copy(community.dir(), office.folder / "backup", std::filesystem::copy_options::recursive);
    community.start();
    auto const file = office.issue(TestKey::numbered(p_256, 1));
    MemberDaemon holder;
    holder.quid({"join", link, "--certificate", file});

    community.stop();
    std::filesystem::remove_all(community.dir());
    std::filesystem::copy(office.folder / "backup", community.dir(), std::filesystem::copy_options::recursive);
    community.start();
    REQUIRE(eventually([&] {
        holder.quid({"wallet"});
        return community.quid_json({"bank", "accounts"}).size() == 1;
    }));
    MemberDaemon again;
    require_failure(again.try_quid({"join", link, "--certificate", file}), "already been used");
    require_failure(community.try_quid({"bank", "admit", "--ca", office.authority_file, "--credit", "1", "--template",
                                        office.form("pseudonym = 'public-key'")}),
                    "another kind of pseudonym");
}

} // namespace quid::test
