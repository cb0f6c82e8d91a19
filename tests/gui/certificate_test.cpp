#include "desktop.hpp"
#include "quid/base/text.hpp"
#include "quid/tests/local_community/community.hpp"
#include "quid/tests/pki/pki.hpp"

namespace quid::test {

TEST_CASE("a holder reads what the bank will learn, and joins with a certificate") {
    TempFolder const folder;
    TestAuthority const authority(TestKey::numbered(p_256, 0), "Staff");
    auto& key = TestKey::numbered(p_256, 1);
    auto const file = [&](std::string const& name, Draft const& draft) {
        return QString::fromStdString(saved(folder / name, pem_of("CERTIFICATE", authority.sign(draft)) + key.pem()));
    };
    auto expired = authority.draft(key);
    expired.not_after = expired.not_before;
    bool const is_linkable = GENERATE(false, true);
    LocalCommunity community;
    auto const link =
        community.quid({"bank", "admit", "--ca", saved(folder / "ca.pem", authority.certificate()), "--credit", "100",
                        "--template", saved(folder / "form", is_linkable ? "pseudonym = 'public-key'" : "")});
    MemberDaemon holder;
    Desktop desktop(holder.dir(), Desktop::Visit::first);
    desktop.await_daemon();
    desktop.type("Invite link", QString::fromStdString(link).trimmed());
    desktop.click("Join with a certificate");
    desktop.type("Certificate", file("old.pem", expired));
    desktop.click("Check");
    desktop.await_text("it has expired");
    desktop.type("Certificate", file("new.pem", authority.draft(key)));
    desktop.click("Check");
    desktop.await_text(is_linkable ? "the bank can tell that you asked to join"
                                   : "It does not learn which certificate");
    desktop.check_labels();
    desktop.click(is_linkable ? "Ask for an invite" : "Join");
    desktop.await_text(is_linkable ? "Keep this invite secret" : "Your recovery phrase");
    CHECK(community.quid_json({"bank", "accounts"}).size() == (is_linkable ? 0 : 1));
}

} // namespace quid::test
