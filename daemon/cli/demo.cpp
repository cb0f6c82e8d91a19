// `quid demo`: a community on loopback, made with the same commands that its users would type.
#include "quid/base/files.hpp"
#include "quid/base/random.hpp"
#include "quid/cashlib/exchange/price.hpp"
#include "quid/daemon/cli/commands.hpp"
#include "quid/daemon/cli/demo_stage.hpp"
#include "quid/daemon/cli/terminal.hpp"
#include "quid/daemon/http/client.hpp"
#include "quid/daemon/rpc/client.hpp"
#include "quid/daemon/rpc/schema/books.hpp"
#include "quid/daemon/rpc/schema/catalogue.hpp"
#include "quid/daemon/rpc/schema/daemon.hpp"
#include "quid/daemon/rpc/schema/wallet.hpp"

#include <fstream>

namespace quid::cli {
namespace {

constexpr Credits demo_grant{2048};

struct DemoMember {
    std::string name;
    std::string folder;
    Credits grant{};

    [[nodiscard]] Result<api::WalletStatus> wallet() const { return rpc::Client(folder).call(api::GetWallet()); }
};

struct DemoTorrent {
    std::string hash;
    std::string name;
    Credits cost{};
};

Result<> write_random_file(std::filesystem::path const& file, std::int64_t mebibytes) {
    std::ofstream out(file, std::ios::binary);
    for (Bytes block(mebibyte); mebibytes > 0; --mebibytes) {
        fill_random(block);
        out << as_text(block);
    }
    return out.flush() ? Result<>() : file_error("write", file);
}

Result<> compare_files(std::filesystem::path const& copy, std::filesystem::path const& original) {
    std::ifstream ours(copy, std::ios::binary);
    std::ifstream theirs(original, std::ios::binary);
    using Letters = std::istreambuf_iterator<char>;
    if (!ours || !theirs || !std::equal(Letters(ours), Letters(), Letters(theirs), Letters())) {
        return fail("the buyer's copy of {} differs from the original", original.string());
    }
    return {};
}

Result<> compare_download(std::filesystem::path const& copy, std::filesystem::path const& original) {
    if (!is_directory(copy)) {
        return compare_files(copy, original);
    }
    for (auto const& entry : std::filesystem::recursive_directory_iterator(copy)) {
        if (entry.is_regular_file()) {
            QUID_CHECK(compare_files(entry.path(), original / entry.path().lexically_relative(copy)));
        }
    }
    return {};
}

class Demo {
public:
    explicit Demo(DemoStage& stage) : stage_(stage), bank_(stage / "bank") {}

    /// Leaves the bank, the seeder and the buyer running.
    Result<> sell(std::filesystem::path const& goods) {
        QUID_CHECK(start_bank());
        QUID_TRY(seeder, start_member("Seeder", demo_grant));
        QUID_TRY(torrent, share(seeder, goods));
        QUID_TRY(buyer, start_member("Buyer", demo_grant + torrent.cost));
        QUID_CHECK(search(buyer));
        say("The buyer adds it by its hash, meets the seeder through the community's tracker, and pays lot by lot.");
        auto words = download_command(buyer, torrent);
        words.emplace_back("--wait");
        QUID_CHECK(stage_.run_visibly(words));
        QUID_CHECK(compare_download(std::filesystem::path(buyer.folder) / "downloads" / torrent.name, goods));
        say("The buyer's copy is identical.");
        seeder_ = seeder;
        buyer_ = buyer;
        sold_ = torrent;
        return report_payments();
    }

    /// Keeps the buyer buying, selling and bartering for some minutes. Returns its folder.
    Result<std::string> start_swarm() {
        constexpr int kilobytes_a_second = 600;
        QUID_CHECK(write_random_file(stage_ / "lectures.bin", 256));
        QUID_TRY(lectures, share(seeder_, stage_ / "lectures.bin"));
        QUID_TRY(neighbour, start_member("Neighbour", buyer_.grant));
        for (auto const& member : {buyer_, neighbour}) {
            QUID_CHECK(rpc::Client(member.folder)
                           .call(api::ChangeSettings().set(&api::Settings::speed_limit_down, kilobytes_a_second)));
        }
        QUID_CHECK(stage_.run(download_command(buyer_, lectures)));
        QUID_CHECK(stage_.run(download_command(neighbour, lectures)));
        // So that the neighbour buys this one from the buyer.
        QUID_CHECK(stage_.run({"pause", "--dir", seeder_.folder, sold_.hash}));
        QUID_CHECK(stage_.run(download_command(neighbour, sold_)));
        return buyer_.folder;
    }

private:
    Result<> start_bank() {
        QUID_TRY(port, stage_.free_port());
        http::Url const url{true, {"127.0.0.1", port}};
        say("Founding a community, with its bank, arbiter, tracker and catalogue at {}.", url.text());
        QUID_CHECK(stage_.run_visibly(
            {"bank", "init", "--dir", bank_, "--listen", url.endpoint.text(), "--name", "Demo community"}));
        QUID_CHECK(stage_.serve({"bank", "serve", "--dir", bank_}));
        return stage_.wait_until([&] { return http::Client({.any_key = true}).get(url).has_value(); });
    }

    Result<DemoMember> start_member(std::string const& name, Credits grant) {
        QUID_TRY(peer_port, stage_.free_port());
        QUID_TRY(rpc_port, stage_.free_port());
        DemoMember member{name, stage_ / lower_case(name), grant};
        QUID_CHECK(stage_.serve({"daemon", "--dir", member.folder, "--isolated", "--peer-port",
                                 std::to_string(peer_port), "--rpc-port", std::to_string(rpc_port)}));
        QUID_TRY(link, stage_.run({"bank", "invite", "--dir", bank_, "--credit", fmt::format("{}", grant)}));
        QUID_CHECK(stage_.wait_until([&] { return member.wallet().has_value(); }));
        QUID_CHECK(stage_.run({"join", "--dir", member.folder, link}));
        say("The {} joins by invite, and is granted {} credits.", lower_case(name), grant);
        return member;
    }

    Result<DemoTorrent> share(DemoMember const& seeder, std::filesystem::path const& goods) {
        // The seeder's torrents are numbered from 1.
        auto const id = std::to_string(++torrents_);
        QUID_CHECK(stage_.run({"create", "--dir", seeder.folder, goods, "-o", stage_ / (id + ".torrent")}));
        QUID_CHECK(stage_.run({"publish", "--dir", seeder.folder, id, "--tag", "demo"}));
        QUID_TRY(listed, stage_.run({"search", "--dir", seeder.folder, "--mine", "--json"}));
        QUID_TRY(entries, api::parse_output<std::vector<api::CatalogueEntry>>(listed));
        auto const entry = std::ranges::find_if(entries, [&](auto const& each) { return each.hash != sold_.hash; });
        if (entry == entries.end()) {
            return fail("the catalogue does not list {}", goods.string());
        }
        say("The seeder publishes {} ({}) at {} credits per GiB.", entry->name, format_size(entry->size), entry->price);
        return DemoTorrent{entry->hash, entry->name, Credits{entry->cost}};
    }

    Result<> search(DemoMember const& buyer) {
        QUID_TRY(table, stage_.run({"search", "--dir", buyer.folder, "demo"}));
        say("The buyer searches the catalogue:");
        say("");
        std::ranges::for_each(split(table, '\n'), [](std::string const& line) { say("{}", line); });
        say("");
        return {};
    }

    static DemoStage::Words download_command(DemoMember const& buyer, DemoTorrent const& torrent) {
        return {"add", "--dir", buyer.folder, torrent.hash, "--save", buyer.folder + "/downloads"};
    }

    Result<> report_payments() {
        QUID_CHECK(stage_.wait_until([&] {
            auto const paying = buyer_.wallet();
            auto const paid = seeder_.wallet();
            return paying && paid && paying->promised == 0 && paid->undeposited == 0 && paid->earned == paying->spent;
        }));
        Table table({"", ">Before", ">Paid", ">Earned", ">After"});
        for (auto const& member : {buyer_, seeder_}) {
            QUID_TRY(wallet, member.wallet());
            table.add({member.name, fmt::format("{}", member.grant), std::to_string(wallet.spent),
                       std::to_string(wallet.earned), std::to_string(wallet.total)});
        }
        say("");
        table.print();
        QUID_TRY(books, stage_.run({"bank", "audit", "--dir", bank_, "--json"}));
        QUID_TRY(audit, api::parse_output<api::BankBooks>(books));
        say("");
        say("The bank's books balance: {} credits granted = {} in accounts + {} in coins.", audit.granted,
            audit.in_accounts, audit.in_coins);
        return {};
    }

    DemoStage& stage_;
    std::string bank_;
    DemoMember seeder_;
    DemoMember buyer_;
    DemoTorrent sold_;
    int torrents_ = 0;
};

Result<> keep_demo_running(DemoStage& stage, std::string const& folder,
                           std::optional<std::filesystem::path> const& gui) {
    say("The swarm is live, and the buyer's folder is {}", folder);
    say("Try `quid list --dir {0}` or `quid-gui --dir {0}`. Ctrl-C ends the demo.", folder);
    auto const ended = gui ? stage.run_program(*gui, {"--dir", folder}, true).map([](std::string const&) {})
                           : stage.wait_until([] { return false; });
    return stage.is_interrupted() ? Result<>() : ended;
}

Result<> run_demo(Arguments const& arguments) {
    auto goods = arguments.path("PATH");
    if (goods && !exists(*goods)) {
        return fail("there is no file or folder {}", goods->string());
    }
    auto const gui =
        arguments.has("--gui") ? std::optional(DemoStage::quid().replace_filename("quid-gui")) : std::nullopt;
    if (gui && !exists(*gui)) {
        return fail("{} is not installed: use --live to keep the swarm running without it", gui->string());
    }
    QUID_TRY(stage, DemoStage::open());
    if (!goods) {
        goods = *stage / "sample.bin";
        QUID_CHECK(write_random_file(*goods, 64));
    }
    Demo demo(*stage);
    QUID_CHECK(demo.sell(*goods));
    if (!gui && !arguments.has("--live")) {
        return {};
    }
    say("");
    QUID_TRY(folder, demo.start_swarm());
    return keep_demo_running(*stage, folder, gui);
}

} // namespace

void add_demo_command(Command& quid) {
    quid.subcommand("demo", "Have one member publish a file and another find and buy it, on loopback")
        .argument("PATH", "The file or folder to sell (default: 64 MiB of random bytes)", Given::optional)
        .flag("--live", "Then keep a small swarm trading until Ctrl-C")
        .flag("--gui", "Like --live, and open the desktop client on it")
        .runs(run_demo);
}

} // namespace quid::cli
