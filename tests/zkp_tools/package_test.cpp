#include "quid/tests/harness/sample_data.hpp"
#include "quid/tests/pki/pki.hpp"
#include "quid/tests/support/catch.hpp"
#include "quid/tests/support/process.hpp"

namespace quid::test {

TEST_CASE("an outside project finds the installed libraries, and its examples run") {
    constexpr auto slow = std::chrono::minutes(10);
    TempFolder const folder;
    output_of({QUID_CMAKE, "--install", QUID_BUILD_FOLDER, "--component", "development", "--prefix", folder / "usr"});
    // The public headers need no other, and the private ones stay behind.
    auto const headers = folder / "usr/include";
    std::string all;
    for (auto const& entry : std::filesystem::recursive_directory_iterator(headers)) {
        all += entry.is_regular_file()
                   ? fmt::format("#include <{}>\n", entry.path().lexically_relative(headers).string())
                   : "";
    }
    CHECK(all.find("arbiter/arbiter.hpp") != std::string::npos);
    CHECK(all.find("store.hpp") == std::string::npos);
    write_text(folder / "all.cpp", all);
    output_of({QUID_COMPILER, "-std=c++20", "-fsyntax-only", "-I", headers, folder / "all.cpp"}, slow);

    output_of(
        {QUID_CMAKE, "-G", "Ninja", "-S", std::filesystem::path(QUID_SOURCE_FOLDER) / "examples", "-B",
         folder / "build", "-DCMAKE_PREFIX_PATH=" + (folder / "usr").string(),
         std::string("-DCMAKE_CXX_COMPILER=") + QUID_COMPILER,
         std::string("-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror -Wno-missing-field-initializers ") + QUID_SANITIZERS});
    auto const built = run({QUID_CMAKE, "--build", folder / "build", "--parallel", "1"}, slow);
    INFO(built.out);
    REQUIRE(built.status == 0);

    auto const proved = output_of({folder / "build/prove"});
    REQUIRE(proved.find("holds an age of 18 or more") != std::string::npos);
    REQUIRE(proved.ends_with("the statement is false: range: least <= age < 150\n"));
    auto const bought = output_of({folder / "build/buy", folder / "money"}, slow);
    INFO(bought);
    REQUIRE(
        bought.ends_with("\"a secret recipe\". The buyer has 99 credits, and the seller 1, with 0 not deposited.\n"));
    auto const paid = output_of({folder / "build/ledger"});
    REQUIRE(paid.find("Ada has 75, Bob 5 and Eve 70.") != std::string::npos);
    REQUIRE(paid.ends_with("the row does not follow the ledger's last row\n"));

    TestAuthority const authority(TestKey::numbered(p_256, 0), "Staff");
    auto const authority_file = saved(folder / "authority.pem", authority.certificate());
    auto const holder = [&](int number, std::string const& purpose) {
        auto const& key = TestKey::numbered(p_256, number);
        auto draft = authority.draft(key, number);
        draft.set("extendedKeyUsage", der(0x30, {der_id(purpose)}));
        draft.set("subjectAltName", der(0x30, {der_text(0x82, "www.example.edu")}));
        return saved(folder / (std::to_string(number) + ".pem"),
                     pem_of("CERTIFICATE", authority.sign(draft)) + key.pem());
    };
    auto const server = holder(1, "serverAuth");
    auto const client = holder(2, "clientAuth");
    auto const path = "PATH=" + (folder / "usr/bin").string();
    using Catch::Matchers::Contains;
    CHECK_THAT(output_of({"env", path, folder / "build/tls", authority_file, "www.example.edu", server, client}, slow),
               Contains("has read \"hello\"") && Contains("of Example University") && Contains("proof was refused"));
    CHECK_THAT(run({"env", path, folder / "build/tls", authority_file, "bank.example.edu", server, client}).err,
               Contains("it lacks an alternative name"));
    CHECK_THAT(output_of({"env", path, folder / "build/ballot", authority_file, "Rector", "Ada", client, "Ada", server,
                          "Grace", client},
                         slow),
               Contains("voted already") && !Contains("way: counted") && Catch::Matchers::EndsWith("\nAda: 2\n"));
}

} // namespace quid::test
