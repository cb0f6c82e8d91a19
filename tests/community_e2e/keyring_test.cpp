// Real daemons keep their phrase in a real gnome-keyring, on a session bus of the test's own.
#include "checks.hpp"

#include "quid/cashlib/wallet/store.hpp"
#include "quid/tests/support/traces.hpp"

namespace quid::test {
namespace {

using Catch::Matchers::Contains;

/// Its bus starts no service by itself, so nothing on it can ask the user.
class PrivateKeyring {
public:
    enum class State : std::uint8_t { unlocked, locked };

    PrivateKeyring() {
        write_text(home_ / "bus.conf", fmt::format(R"(<busconfig><type>session</type><listen>{}</listen>
            <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
            </busconfig>)",
                                                   address()));
        start_bus();
    }

    void start_bus() {
        remove(home_ / "bus");
        bus_.emplace(CommandLine{"dbus-daemon", "--nofork", "--print-address", "--config-file", home_ / "bus.conf"});
        REQUIRE(eventually([&] { return !bus_->out().empty(); }));
    }

    /// The first start that is `unlocked` makes the login keyring.
    void start(State state) {
        service_.reset();
        REQUIRE(eventually([&] { return !answers(); }));
        write_text(home_ / "password", "sesame");
        CommandLine command{"sh",
                            "-c",
                            R"(exec "$@" <"$0")",
                            home_ / "password",
                            "gnome-keyring-daemon",
                            "--foreground",
                            "--components=secrets"};
        if (state == State::unlocked) {
            command.emplace_back("--unlock");
        }
        service_.emplace(inside(command));
        REQUIRE(eventually([&] { return answers(); }));
    }

    void log_out() {
        service_.reset();
        bus_.reset();
    }

    void make_default(std::string const& collection) const {
        output_of(call("SetAlias", {"string:default", "objpath:/org/freedesktop/secrets/collection/" + collection}));
    }

    [[nodiscard]] Process& service() { return *service_; }
    /// All that Quid has put there.
    [[nodiscard]] std::string entries() const {
        return run(inside({"secret-tool", "search", "--all", "application", "quid"})).out;
    }

    [[nodiscard]] CommandLine inside(CommandLine const& command = {}) const {
        CommandLine words{"env", "-u", "DISPLAY", "DBUS_SESSION_BUS_ADDRESS=" + address()};
        for (auto const* const name : {"HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"}) {
            words.push_back(fmt::format("{}={}", name, home_.path().string()));
        }
        words.insert(words.end(), command.begin(), command.end());
        return words;
    }

private:
    [[nodiscard]] std::string address() const { return "unix:path=" + (home_ / "bus").string(); }

    [[nodiscard]] CommandLine call(std::string const& method, CommandLine const& arguments) const {
        auto words = inside({"dbus-send", "--session", "--print-reply", "--dest=org.freedesktop.secrets",
                             "/org/freedesktop/secrets", "org.freedesktop.Secret.Service." + method});
        words.insert(words.end(), arguments.begin(), arguments.end());
        return words;
    }

    [[nodiscard]] bool answers() const { return run(call("ReadAlias", {"string:default"})).status == 0; }

    TempFolder home_;
    std::optional<Process> bus_;
    std::optional<Process> service_;
};

/// Without --isolated, which keeps a daemon from using a keyring unasked. It still keeps to loopback.
void start_on_desktop(MemberDaemon& member, PrivateKeyring const& keyring) {
    member.write_settings("dht-enabled = false\nlpd-enabled = false\nport-forwarding-enabled = false\n"
                          "interface = \"lo\"\n");
    member.start(keyring.inside(
        {"bash", "-c", R"(for word; do [[ $word == --isolated ]] || kept+=("$word"); done; exec "${kept[@]}")", "-"}));
}

bool file_has(Daemon const& member, std::string const& phrase) {
    return has_trace(member.dir() / "wallet.db", must(wallet::parse_phrase(phrase)));
}

Json wallet_field(Daemon const& member, std::string const& name) {
    return member.call("wallet-get").at(name);
}

std::filesystem::path phrase_file(Daemon const& member, std::string const& phrase) {
    return write_text(member / "phrase.txt", phrase + "\r\n");
}

} // namespace

TEST_CASE("A phrase goes to the keyring by default, and a keyring in trouble only locks the wallet") {
    LocalCommunity community;
    auto& seller = community.add_member(0);
    auto const film = seller.seed(write_noise(seller / "film.mkv", 2 * mib));
    auto const free = seller.seed(write_noise(seller / "free.bin", mib), {"--free"});
    PrivateKeyring keyring;
    keyring.start(PrivateKeyring::State::unlocked);
    MemberDaemon member(Daemon::Start::later);
    start_on_desktop(member, keyring);

    CHECK_THAT(member.quid({"join", community.invite(100)}), Contains("keeps the phrase in the desktop's keyring"));
    std::string const phrase = member.quid_json({"phrase"}).at("phrase");
    CHECK_THAT(keyring.entries(), Contains(phrase) && Contains("Quid recovery phrase for " + member.dir().string()));
    REQUIRE_FALSE(file_has(member, phrase));

    // A daemon outlives its user's session.
    keyring.log_out();
    require_total(member, 100);
    member.restart();
    CHECK_THAT(member.quid({"wallet"}), Contains("no keyring can be reached") && Contains("quid unlock"));
    require_one_line(member.try_quid({"join", community.invite(5)}), "quid unlock");
    member.stop();

    keyring.start_bus();
    keyring.start(PrivateKeyring::State::locked);
    keyring.service().signal(SIGSTOP);
    member.start(keyring.inside());
    CHECK_THAT(member.quid({"wallet"}), Contains("the keyring does not answer"));
    REQUIRE(member.stop().status == 0);
    keyring.service().signal(SIGCONT);

    member.start(keyring.inside());
    CHECK_THAT(member.quid({"wallet"}), Contains("the keyring is locked"));
    member.add(film, seller);
    member.add(free, seller);
    REQUIRE(progresses_to(member, "free.bin", 1));
    member.await(1, "waitReason", "wallet-locked");
    // What is shared meanwhile must not be given away.
    std::ignore = member.seed(write_noise(member / "own.bin", mib));
    CHECK(member.field(3, "mode") == "paid");

    keyring.start(PrivateKeyring::State::unlocked);
    REQUIRE(eventually([&] { return wallet_field(member, "locked") == false; }));
    REQUIRE(progresses_to(member, "film.mkv", 1));
    REQUIRE(payments_settle({&member, &seller}));
    require_total(member, 98);

    std::string const next = member.quid_json({"new-phrase"}).at("new_phrase");
    REQUIRE(eventually([&] { return keyring.entries().find(next) != std::string::npos; }));
    REQUIRE(eventually([&] { return wallet_field(member, "phrase_place") == "keyring" && !file_has(member, next); }));
    REQUIRE(eventually([&] { return keyring.entries().find(phrase) == std::string::npos; }));
    member.stop();
    member.start(keyring.inside());
    CHECK(member.quid({"phrase", "--bare"}) == next + "\n");

    member.quid({"keep-phrase", "file"});
    CHECK(file_has(member, next));
    CHECK(keyring.entries().empty());
}

TEST_CASE("A phrase stays in its file unless a keyring will keep it, and an isolated daemon is asked") {
    LocalCommunity community;
    PrivateKeyring keyring;
    keyring.start(PrivateKeyring::State::locked);
    MemberDaemon member(Daemon::Start::later);
    start_on_desktop(member, keyring);
    std::string const phrase = member.quid_json({"join", community.invite(100)}).at("phrase");
    CHECK(wallet_field(member, "phrase_place") == "file");
    require_one_line(member.try_quid({"keep-phrase", "keyring"}), "has not been set up");
    require_one_line(member.try_quid({"keep-phrase", "drawer"}), "keyring, credential or file", 2);
    CHECK_FALSE(member.try_call("wallet-keep-phrase", {{"place", "drawer"}}));

    keyring.start(PrivateKeyring::State::unlocked);
    keyring.make_default("session");
    require_one_line(member.try_quid({"keep-phrase", "keyring"}), "when you log out");
    keyring.make_default("login");
    keyring.start(PrivateKeyring::State::locked);
    require_one_line(member.try_quid({"keep-phrase", "keyring"}), "is locked");
    CHECK(file_has(member, phrase));
    member.stop();

    keyring.start(PrivateKeyring::State::unlocked);
    MemberDaemon heir(Daemon::Start::later);
    heir.start(keyring.inside());
    heir.quid({"restore", community.link(), "--phrase-file", phrase_file(heir, phrase)});
    CHECK(keyring.entries().empty());
    heir.quid({"keep-phrase", "keyring"});
    CHECK_FALSE(file_has(heir, phrase));

    heir.stop();
    SECTION("The folder goes to another machine") {
        heir.start();
        require_one_line(heir.try_quid({"phrase"}), "quid unlock");
        require_one_line(heir.try_quid({"unlock", "--phrase-file", phrase_file(heir, wallet::to_phrase({}))}),
                         "not that of this wallet");
        heir.quid({"unlock", "--phrase-file", phrase_file(heir, phrase)});
        heir.quid({"keep-phrase", "file"});
        heir.restart();
        CHECK(wallet_field(heir, "locked") == false);
        REQUIRE(eventually([&] { return heir.credits("total") == 100 && wallet_field(heir, "recovering") == false; }));
    }
    SECTION("A copy of the folder leaves the original its phrase") {
        MemberDaemon twin(Daemon::Start::later);
        copy(heir.dir(), twin.dir(), std::filesystem::copy_options::recursive);
        twin.start(keyring.inside());
        twin.quid({"keep-phrase", "keyring"});
        twin.quid({"keep-phrase", "file"});
        heir.start(keyring.inside());
        CHECK(wallet_field(heir, "locked") == false);
    }
    SECTION("The folder is repaired") {
        auto const repair = keyring.inside({quid_program(), "repair", "--dir", heir.dir()});
        CHECK_THAT(output_of(repair), Contains("wallet.db is sound"));
        must(store::Database::open(heir.dir() / "wallet.db", wallet::schema))
            ->execute("UPDATE wallet SET books = x'00'");
        CHECK_THAT(output_of(repair), Contains("could still be read: " + phrase));
        heir.start(keyring.inside());
        heir.quid({"restore", community.link(), "--phrase-file", phrase_file(heir, phrase)});
        heir.quid({"keep-phrase", "keyring"});
        CHECK_THAT(heir.quid({"wallet"}), Contains("damaged/1 may still hold your phrase"));
        REQUIRE(eventually([&] { return heir.credits("total") == 100; }));
    }
}

TEST_CASE("A phrase can be kept in a systemd credential") {
    LocalCommunity community;
    auto& member = community.add_member(100);
    auto const phrase = member.quid({"phrase", "--bare"});
    require_one_line(member.try_quid({"keep-phrase", "credential"}), "without the systemd credential quid-phrase");
    auto const restart_with = [&](std::string const& text) {
        auto const folder = write_text(member / "credentials" / "quid-phrase", text).parent_path();
        member.stop();
        member.start({"env", "CREDENTIALS_DIRECTORY=" + folder.string()});
    };

    restart_with(wallet::to_phrase({}));
    require_one_line(member.try_quid({"keep-phrase", "credential"}), "not that of this wallet");
    CHECK(file_has(member, phrase));
    restart_with(phrase);
    member.quid({"keep-phrase", "credential"});
    CHECK_FALSE(file_has(member, phrase));

    member.restart();
    CHECK_THAT(member.quid({"wallet"}), Contains("locked") && Contains("without the systemd credential"));
    restart_with(phrase);
    CHECK(member.quid({"phrase", "--bare"}) == phrase);
    require_total(member, 100);
}

} // namespace quid::test
