// Keys that stay on a card, which SoftHSM plays.
#include "office.hpp"

namespace quid::test {
namespace {

using Catch::Matchers::Contains;

/// Programs that start while this lives see its cards.
class CardReader {
public:
    CardReader() {
        create_directory(folder_ / "tokens");
        auto const settings =
            saved(folder_ / "softhsm.conf", "directories.tokendir = " + (folder_ / "tokens").string());
        setenv("SOFTHSM2_CONF", settings.c_str(), 1);
    }
    ~CardReader() { unsetenv("SOFTHSM2_CONF"); }

    static void insert(std::string const& card) {
        output_of({"softhsm2-util", "--init-token", "--free", "--label", card, "--pin", "1234", "--so-pin", "5678"});
    }

    void put(std::string const& card, std::string const& label, TestKey const& key) {
        output_of({"softhsm2-util", "--import", saved(folder_ / "key.pem", key.pem()), "--token", card, "--label",
                   label, "--id", to_hex(as_bytes(label)), "--pin", "1234"});
    }

    /// As Notepad saves it.
    [[nodiscard]] std::string pin_file() const {
        return saved(folder_ / "pin", "\xEF\xBB\xBF"
                                      "1234\r\n");
    }

private:
    TempFolder folder_;
};

} // namespace

TEST_CASE("An RSA key has the same pseudonym on a card as in a file") {
    Office office;
    auto& key = TestKey::numbered(rsa_2048, 1);
    CardReader reader;
    auto const certificate = saved(office.folder / "ada.crt", office.authority.sign(office.authority.draft(key)));
    auto const form = office.form("guards = false");
    auto const prove = [&](std::string const& place, std::string const& pin_file) {
        return run({quid_program(), "certificate", "prove", "--ca", office.authority_file, "--template", form,
                    "--scope", "x", "--certificate", certificate, "--key", place, "--password-file", pin_file, "-o",
                    office.folder / "proof"});
    };
    require_failure(prove("pkcs11:token=Staff", reader.pin_file()), "no such card");
    CardReader::insert("Staff");
    CardReader::insert("Bank");
    reader.put("Staff", "Login", key);
    reader.put("Staff", "Signing", TestKey::numbered(p_256, 2));
    require_failure(prove("pkcs11:", reader.pin_file()), "several cards");
    require_failure(prove("pkcs11:token=Staff", reader.pin_file()), "several keys");
    require_failure(prove("pkcs11:token=Staff;object=Other", reader.pin_file()), "no such key");
    require_failure(prove("pkcs11:token=Staff;object=Signing", reader.pin_file()), "key does not belong");
    require_failure(prove("pkcs11:token=Staff;object=Login", saved(office.folder / "wrong", "4321")), "PIN is wrong");
    auto const malformed = prove("pkcs11:tokn=Staff?pin-value=1234", reader.pin_file());
    require_failure(malformed, "URI is malformed");
    CHECK_THAT(malformed.err, !Contains("1234"));

    auto const on_card = prove("pkcs11:token=Staff;object=Login", reader.pin_file());
    REQUIRE_THAT(on_card.out, Contains("pseudonym"));
    CHECK(prove(saved(office.folder / "ada.key", key.pem()), reader.pin_file()).out == on_card.out);
}

TEST_CASE("A P-256 card joins only where the policy accepts that, after a warning, and by a blind invite") {
    Office office;
    auto& key = TestKey::numbered(p_256, 1);
    CardReader reader;
    CardReader::insert("Staff");
    reader.put("Staff", "Login", key);
    LocalCommunity community;
    auto const link = office.admit(community, {"--template", office.form()});
    CommandLine join{
        "join",          link,
        "--certificate", saved(office.folder / "ada.crt", office.authority.sign(office.authority.draft(key))),
        "--key",         "pkcs11:token=Staff?pin-value=1234"};
    MemberDaemon holder;
    require_failure(holder.try_quid(join), "has no private pseudonym");

    office.admit(community, {"--template", office.form("pseudonym = 'public-key'")});
    auto const told = holder.try_quid(join);
    require_failure(told, "nothing about your certificate has been sent");
    CHECK_THAT(told.err, Contains("the bank can tell that you asked to join"));
    join.emplace_back("--accept-linkable");
    std::string const invite(trim(holder.quid(join)));
    CHECK(community.quid_json({"bank", "accounts"}).empty());
    // A reply that was lost is not the end of it, and another folder gets no second invite.
    CHECK(trim(holder.quid(join)) == invite);
    MemberDaemon other;
    require_failure(other.try_quid(join), "already had its invite");

    // The invite outlives a change of the terms.
    office.admit(community, {"--template", office.form("pseudonym = 'public-key'\nkeys = 'p-256'")});
    other.quid({"join", invite});
    CHECK(other.credits("total") == 100);
    require_failure(holder.try_quid({"join", invite}), "already been used");
}

} // namespace quid::test
