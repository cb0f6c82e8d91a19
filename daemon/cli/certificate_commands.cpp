// `quid certificate`: proofs about certificates, apart from any community.
#include "quid/base/files.hpp"
#include "quid/base/text.hpp"
#include "quid/daemon/cli/certificate_options.hpp"
#include "quid/daemon/cli/commands.hpp"
#include "quid/daemon/cli/terminal.hpp"

#include <nlohmann/json.hpp>

namespace quid::cli {
namespace {

struct ProofFile {
    Instant time;
    cert::Proof proof;

    static auto fields(auto& self) { return std::tie(self.time, self.proof); }
};

struct PolicyInForce {
    cert::Policy policy;
    cert::Revocations revocations;
};

Result<PolicyInForce> policy_in_force(Arguments const& arguments) {
    QUID_TRY(policy, policy_argument(arguments));
    std::vector<cert::RevocationList> lists;
    std::vector<cert::Certificate> intermediates;
    for (auto const& file : arguments.all("--crl")) {
        QUID_TRY(bytes, read_file(file, cert::longest_revocation_list));
        auto found = cert::parse_revocation_lists(bytes);
        if (!found) {
            return fail("{}: {}", file, found.error().message);
        }
        std::ranges::move(*found, std::back_inserter(lists));
    }
    for (auto const& file : arguments.all("--crl-signer")) {
        QUID_TRY(found, cert::read_certificates(file));
        std::ranges::move(found, std::back_inserter(intermediates));
    }
    QUID_TRY(revocations, cert::Revocations::read(policy, lists, intermediates));
    return PolicyInForce{std::move(policy), std::move(revocations)};
}

cert::Claim claim_argument(Arguments const& arguments, Instant time) {
    return {hash_of<cert::Scope>("quid certificate scope", *arguments.text("--scope")),
            sha256(as_bytes(arguments.text("--message").value_or(""))), time};
}

void print_disclosure(Arguments const& arguments, cert::Policy const& policy, cert::Proof const& proof) {
    auto const& [pseudonym, names] = proof.disclosure;
    rpc::Json shown{{"authority", cert::subject_of(policy.authorities.at(proof.variant.authority).certificate)},
                    {"key", proof.variant.key.name()}};
    if (pseudonym) {
        shown["pseudonym"] = to_hex(*pseudonym);
    }
    for (std::size_t place = 0; auto const& rule : policy.form.shown_names()) {
        shown[rule.name()] = printable(names.at(place++));
    }
    if (arguments.has("--json")) {
        return print_json(shown);
    }
    Table table({"", ""});
    for (auto const& item : shown.items()) {
        table.add({item.key(), item.value().get<std::string>()});
    }
    table.print();
}

Result<> print_template(Arguments const& arguments) {
    QUID_TRY(sample, cert::read_certificates(*arguments.text("SAMPLE"), [](std::string const&) -> Result<SecretBytes> {
                 return fail("the sample must be a file without a password");
             }));
    QUID_TRY(form, cert::derive_template(sample.front()));
    std::ranges::for_each(split(trim(form.text()), '\n'), print_line);
    return {};
}

Result<> check_holder(Arguments const& arguments) {
    QUID_TRY(given, policy_in_force(arguments));
    QUID_TRY(chain, HolderArguments(arguments).certificates());
    QUID_CHECK(cert::check_certificate(given.policy, given.revocations, chain, wall_clock()));
    say("The certificate fits.");
    return {};
}

Result<> prove_holding(Arguments const& arguments) {
    QUID_TRY(given, policy_in_force(arguments));
    HolderArguments holder(arguments);
    QUID_TRY(chain, holder.certificates());
    auto const now = wall_clock();
    // Before a PIN is asked for.
    QUID_CHECK(cert::check_certificate(given.policy, given.revocations, chain, now));
    QUID_TRY(key, holder.key());
    if (given.policy.form.is_linkable()) {
        warn_user("Whoever has or guesses your certificate can work out this pseudonym.");
    }
    QUID_TRY(proof, cert::prove(given.policy, given.revocations, chain, *key, claim_argument(arguments, now)));
    QUID_CHECK(write_file(*arguments.path("--output"), encode(ProofFile{now, proof}), Readers::everyone));
    print_disclosure(arguments, given.policy, proof);
    return {};
}

Result<> verify_holding(Arguments const& arguments) {
    constexpr Duration clock_skew = std::chrono::minutes(5);
    auto const most_age = arguments.duration("--max-age").value_or(std::chrono::hours(1));
    QUID_TRY(given, policy_in_force(arguments));
    auto const path = *arguments.text("PROOF");
    QUID_TRY(bytes, read_file(path, 2 * cert::longest_proof));
    auto const file = decode<ProofFile>(bytes);
    if (!file) {
        return fail("{} holds no proof about a certificate: {}", path, file.error().message);
    }
    if (auto const age = wall_clock() - file->time; age > most_age || age < -clock_skew) {
        return age > most_age ? fail("the proof is {} old, which is more than --max-age", format_duration(age))
                              : fail("the proof is dated {} ahead of this machine's clock", format_duration(-age));
    }
    QUID_CHECK(
        cert::Verifier(given.policy, given.revocations).verify(claim_argument(arguments, file->time), file->proof));
    print_disclosure(arguments, given.policy, file->proof);
    return {};
}

Command& add_policy_command(Command& parent, std::string name, std::string summary) {
    return with_policy_options(parent.subcommand(std::move(name), std::move(summary)), Given::at_least_once)
        .option("--crl", "FILE", "A list of revoked certificates", Given::repeated)
        .option("--crl-signer", "FILE", "The certificate of a hidden intermediate that has signed a --crl",
                Given::repeated);
}

Command& with_claim_options(Command& command) {
    return command
        .option("--scope", "TEXT", "What the pseudonym is for, such as the name of an election", Given::required)
        .option("--message", "TEXT", "What the proof is bound to, such as a ballot")
        .with_json();
}

} // namespace

void add_certificate_commands(Command& quid) {
    auto& parent = quid.subcommand("certificate", "Prove that you hold an X.509 certificate, without showing it");
    parent.subcommand("template", "Print a template that a sample certificate fits")
        .argument("SAMPLE", "A holder's certificate")
        .runs(print_template);
    with_holder_options(add_policy_command(parent, "check", "Say whether a certificate fits a policy, or why not"),
                        Given::at_least_once)
        .runs(check_holder);
    with_claim_options(with_holder_options(add_policy_command(parent, "prove", "Make a proof, and print what it shows"),
                                           Given::at_least_once))
        .option("-o,--output", "PROOF", "Where to write the proof", Given::required)
        .runs(prove_holding);
    with_claim_options(add_policy_command(parent, "verify", "Check a proof, and print what it shows"))
        .argument("PROOF", "The proof")
        .option("--max-age", "TIME", "How long ago the certificate may have been shown to be valid (default: 1h)")
        .runs(verify_holding);
}

} // namespace quid::cli
