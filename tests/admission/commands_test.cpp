// `quid certificate`, on files that the openssl program has made.
#include "office.hpp"

namespace quid::test {
namespace {

using Catch::Matchers::Contains;

struct Workshop {
    Workshop() {
        openssl({"req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc", "-subj", "/CN=Root",
                 "-keyout", at("root.key"), "-out", at("root.pem")});
    }

    [[nodiscard]] std::string at(std::string const& name) const { return folder / name; }

    static void openssl(CommandLine words) {
        words.insert(words.begin(), "openssl");
        output_of(words);
    }

    void issue(std::string const& name, std::string const& issuer, std::string const& subject,
               std::string const& extensions) const {
        openssl({"req", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-noenc", "-utf8", "-subj", subject,
                 "-keyout", at(name + ".key"), "-out", at("request")});
        openssl({"x509", "-req", "-in", at("request"), "-CA", at(issuer + ".pem"), "-CAkey", at(issuer + ".key"),
                 "-out", at(name + ".pem"), "-extfile", saved(at("extensions"), extensions)});
    }

    [[nodiscard]] Outcome certificate(CommandLine words) const {
        words.insert(words.begin(), {quid_program(), "certificate"});
        words.insert(words.end(), {"--ca", at("root.pem")});
        return run(words);
    }

    TempFolder folder;
};

constexpr char const* staff_extensions = "keyUsage = critical, digitalSignature\nextendedKeyUsage = clientAuth\n"
                                         "subjectAltName = email:ada@example.edu\ncertificatePolicies = 1.2.3.4";

} // namespace

TEST_CASE_METHOD(Workshop, "A template from a sample takes its colleagues, and nobody else") {
    issue("ada", "root", "/C=EE/O=Tartu Ülikool/CN=Ada", staff_extensions);
    issue("grace", "root", "/C=EE/O=Tartu Ülikool/OU=Physics/CN=Grace Brewster Hopper", staff_extensions);
    issue("guest", "root", "/C=EE/O=Elsewhere/CN=Ada", staff_extensions);
    auto const text = output_of({quid_program(), "certificate", "template", at("ada.pem")});
    CHECK_THAT(text, Contains(R"(O = { is = "Tartu Ülikool" })") && Contains(R"(CN = "hidden")") &&
                         Contains(R"(email = { domain = "example.edu" })") && !Contains("Ada"));
    auto const form = saved(at("form.toml"), text);
    auto const check = [&](std::string const& name) {
        return certificate({"check", "--template", form, "--certificate", at(name)});
    };
    CHECK(check("ada.pem").status == 0);
    CHECK(check("grace.pem").status == 0);
    require_failure(check("guest.pem"), R"(it lacks a subject with O "Tartu Ülikool")");

    // `openssl x509 -req` alone makes one of version 1, which the default template takes.
    openssl(
        {"x509", "-req", "-in", at("request"), "-CA", at("root.pem"), "-CAkey", at("root.key"), "-out", at("old.pem")});
    CHECK(certificate({"check", "--certificate", at("old.pem")}).status == 0);
    openssl({"x509", "-req", "-in", at("request"), "-CA", at("root.pem"), "-CAkey", at("root.key"), "-sha384", "-out",
             at("other.pem")});
    require_failure(certificate({"check", "--certificate", at("other.pem")}), "not signed with SHA-256");
}

TEST_CASE("A template means the same however it is typed, or the error names the line") {
    auto const clean = must(cert::Template::parse(
        "keys = ['p-256', 'rsa-2048']\nissued-by = 2027-09-30\npseudonym = 'subject.serialNumber'\n[usage]\npurposes = "
        "'clientAuth'\nforbids = []\n[subject]\nO = { is = ['a \"b\"', 'c'], shown = true }\n'1.2.3' = "
        "'hidden'\n[names]\nemail = { "
        "domain = 'example.edu' }\n[extensions]\nkeyUsage = { hex = '03020780' }"));
    CHECK(encode(must(cert::Template::parse(clean.text()))) == encode(clean));
    CHECK(
        encode(must(cert::Template::parse(
            "\xEF\xBB\xBF"
            "Keys = ['RSA 2048', 'P256']\r\nISSUED_BY = 2027-09-30\r\npseudonym = 'Subject.SERIALNUMBER'\r\n[Usage]\r\n"
            "Purposes = ['clientauth']\r\nforbids = []\r\n[SUBJECT]\r\n'1.2.3' = 'Hidden'\r\norganizationName = { IS = "
            "['a \"b\"', 'c'], shown = true }\r\n"
            "[names]\r\nEmail = { domain = ' @example.edu' }\r\n[extensions]\r\nKEYUSAGE = { hex = '03:02:07:80' "
            "}\r\n"))) == encode(clean));
    for (auto const& [text, cause] : {std::pair("keys = 'rsa-1024'", "line 1: RSA-1024 does not work"),
                                      {"keys = []", "1 to 8 kinds"},
                                      {"\n[subject]\nColour = 'hidden'", "line 3: \"Colour\" is no name"},
                                      {"subject.O = 'Example'", "write \"hidden\""},
                                      {"subject.O = { is = [] }", "the list is empty"},
                                      {"names.email = { domain = '' }", "each of 1 to 128 bytes"},
                                      {"guards = 'no'", "true or false"},
                                      {"guards = true\nGuards = false", "given twice"},
                                      {"issued-by = '2027-01-01'", "a date without quotes"},
                                      {"usage.needs = 'nonRepudiation'", "both needed and forbidden"},
                                      {"limits.bytes = 70000", "between 200 and 4096"},
                                      {"[subject", "line 1"}}) {
        require_refused(cert::Template::parse(text), cause);
    }
}

TEST_CASE_METHOD(Workshop, "Certificates and keys are read in every usual form") {
    issue("ada", "root", "/CN=Ada", staff_extensions);
    auto const expected = must(cert::read_certificates(at("ada.pem"))).at(0).bytes;
    auto const secret = must(cert::open_key(at("ada.key")))->curve_secret();
    auto const answering = [](std::string_view text) {
        return [=](std::string const&) { return Result<SecretBytes>(SecretBytes(text.begin(), text.end())); };
    };
    CommandLine const bundle{"pkcs12", "-export",     "-in",       at("ada.pem"),
                             "-inkey", at("ada.key"), "-certfile", at("root.pem")};
    auto const pack = [&](CommandLine options) {
        options.insert(options.begin(), bundle.begin(), bundle.end());
        openssl(options);
    };
    pack({"-out", at("new.p12"), "-passout", "pass:pässword"});
    pack({"-out", at("old.p12"), "-passout", "pass:pässword", "-legacy"});
    pack({"-out", at("open.p12"), "-passout", "pass:"});
    openssl({"pkcs12", "-in", at("new.p12"), "-passin", "pass:pässword", "-passout", "pass:pässword", "-out",
             at("locked.pem")});
    std::string from_windows = "\xEF\xBB\xBF";
    for (auto const& line : split(read_text(at("ada.key")) + "A note\n" + read_text(at("ada.pem")), '\n')) {
        from_windows += line + " \r\n";
    }
    saved(at("windows.pem"), from_windows);
    for (auto const* const name : {"new.p12", "old.p12", "open.p12", "locked.pem", "windows.pem"}) {
        CAPTURE(name);
        CHECK(must(cert::read_certificates(at(name), answering("pässword"))).at(0).bytes == expected);
        CHECK(must(cert::open_key(at(name), answering("pässword")))->curve_secret() == secret);
    }
    CHECK(must(cert::read_certificates(saved(at("ada.der"), as_text(expected)))).at(0).bytes == expected);
    CHECK(must(cert::read_certificates(at("locked.pem"))).size() == 2);
    for (auto const* const name : {"new.p12", "locked.pem"}) {
        require_refused(cert::open_key(at(name), answering("wrong")), "is wrong");
        require_refused(cert::open_key(at(name)), "needs a password");
    }
    require_refused(cert::open_key(at("ada.pem")), "holds no private key");
    require_refused(cert::read_certificates(saved(at("empty"), "")), "holds no certificate");
    require_refused(cert::read_certificates(saved(at("cut"), read_text(at("ada.pem")).substr(0, 300))),
                    "holds no certificate");
}

TEST_CASE_METHOD(Workshop, "A proof through a hidden intermediate shows the root and the chosen names") {
    issue("physics", "root", "/CN=Physics", "basicConstraints = critical, CA:TRUE, pathlen:0\nkeyUsage = keyCertSign");
    issue("ada", "physics", "/O=Example/CN=Ada", staff_extensions);
    auto const form =
        saved(at("form.toml"), "hidden-intermediate = 'p-256'\nsubject.O = 'shown'" + std::string(tight_limits));
    CommandLine prove{"prove",     "--template",    form,          "--scope", "poll",       "--message", "yes", "-o",
                      at("proof"), "--certificate", at("ada.pem"), "--key",   at("ada.key")};
    require_failure(certificate(prove), "intermediate CN=Physics must come with it");
    prove.insert(prove.end(), {"--certificate", at("physics.pem"), "--json"});
    auto const proved = certificate(prove);
    REQUIRE(proved.status == 0);
    auto const verify = [&](std::string const& message, std::string const& age) {
        return certificate({"verify", at("proof"), "--template", form, "--scope", "poll", "--message", message,
                            "--max-age", age, "--json"});
    };
    auto const shown = Json::parse(verify("yes", "1h").out);
    CHECK(shown == Json::parse(proved.out));
    CHECK(shown.at("authority") == "CN=Root");
    CHECK(shown.at("O") == "Example");
    CHECK(read_text(at("proof")).find("Physics") == std::string::npos);
    require_failure(verify("no", "1h"), "the proof is wrong");
    require_failure(verify("yes", "1ms"), "more than --max-age");
}

} // namespace quid::test
