#include "quid/daemon/cli/root_key.hpp"

#include "quid/base/files.hpp"
#include "quid/cashlib/community/pasted.hpp"
#include "quid/daemon/cli/operator.hpp"
#include "quid/daemon/cli/terminal.hpp"

namespace quid::cli {
namespace {

/// The file is one line of text, so that it can be kept on paper too.
constexpr std::string_view root_key_prefix = "quid-root-key:";

Result<SigningKey> read_root_key(std::filesystem::path const& file) {
    QUID_TRY(bytes, read_file(file, 1 << 12));
    auto text = community::without_wrapping(as_text(bytes));
    auto payload = lower_case(text.substr(0, root_key_prefix.size())) == root_key_prefix
                       ? community::from_checked_hex(std::string_view(text).substr(root_key_prefix.size()),
                                                     std::string(root_key_prefix))
                       : fail("no prefix");
    wipe(bytes.data(), bytes.size());
    wipe(text.data(), text.size());
    SigningKey root;
    if (!payload || payload->size() != root.bytes.size()) {
        return fail("{} holds no root key, or a mistyped one", file.string());
    }
    std::ranges::copy(*payload, root.bytes.begin());
    wipe(payload->data(), payload->size());
    return root;
}

Result<> write_root_key(std::filesystem::path const& file, SigningKey const& root) {
    if (!exists(file)) {
        auto text =
            fmt::format("{}{}\n", root_key_prefix, community::to_checked_hex(root, std::string(root_key_prefix)));
        auto const written = write_file(file, as_bytes(text), Readers::owner);
        wipe(text.data(), text.size());
        QUID_CHECK(written);
    }
    // An interrupted command may have left the right file.
    if (auto const kept = read_root_key(file); !kept || !equal_secrets(*kept, root)) {
        return fail("{} holds something else: name a new file", file.string());
    }
    return {};
}

Result<> export_root_key(bank::Bank& bank, Arguments const& arguments) {
    auto const file = arguments.path("FILE").value();
    QUID_CHECK(bank.take_out_root_key([&](SigningKey const& root) { return write_root_key(file, root); }));
    say("The root key is now only in {}, and in the backups made until now.", file.string());
    say("Copy that file to two safe places, and delete it here. If it is lost, the bank can never change its key "
        "again.");
    say("The bank no longer changes its key by itself. When a new one is due, run `quid bank rotate --root-key FILE`.");
    return {};
}

Result<> import_root_key(bank::Bank& bank, Arguments const& arguments) {
    QUID_TRY(root, read_root_key(arguments.path("FILE").value()));
    QUID_CHECK(bank.put_back_root_key(root));
    say("The bank holds its root key again, and changes its key by itself.");
    return {};
}

} // namespace

Result<std::optional<SigningKey>> root_key_option(Arguments const& arguments) {
    auto const file = arguments.path("--root-key");
    if (!file) {
        return std::nullopt;
    }
    QUID_TRY(root, read_root_key(*file));
    return root;
}

void add_root_key_commands(Command& bank) {
    bank.subcommand("take-root-key", "Move the community's root key into a file, to keep it offline")
        .with_dir()
        .argument("FILE", "A new file")
        .runs(on_bank(export_root_key));
    bank.subcommand("return-root-key", "Give the bank its root key back")
        .with_dir()
        .argument("FILE", "The file that `quid bank take-root-key` made")
        .runs(on_bank(import_root_key));
}

} // namespace quid::cli
