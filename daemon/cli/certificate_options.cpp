#include "quid/daemon/cli/certificate_options.hpp"

#include "quid/base/byte_order_mark.hpp"
#include "quid/base/files.hpp"
#include "quid/daemon/cli/secret_prompt.hpp"

namespace quid::cli {

Command& with_policy_options(Command& command, Given authorities) {
    return command
        .option("--ca", "FILE", "The certificate of an authority that issues to holders, alone or with those above it",
                authorities)
        .option("--template", "FILE", "Which of its certificates count (default: all that are for logging in)");
}

Result<cert::Policy> policy_argument(Arguments const& arguments) {
    cert::Policy policy;
    for (auto const& file : arguments.all("--ca")) {
        QUID_TRY(chain, cert::read_certificates(file));
        QUID_TRY(authorities, cert::issuing_authorities(chain, wall_clock()));
        std::ranges::move(authorities, std::back_inserter(policy.authorities));
    }
    // The order of the options must not make another policy.
    auto const der = [](cert::Authority const& authority) -> Bytes const& { return authority.certificate.bytes; };
    std::ranges::sort(policy.authorities, {}, der);
    policy.authorities.erase(std::ranges::unique(policy.authorities, {}, der).begin(), policy.authorities.end());
    auto const file = arguments.text("--template");
    QUID_TRY(text, file ? read_file(*file, 1 << 20) : Bytes());
    auto form = cert::Template::parse(as_text(text));
    if (!form) {
        return fail("{}: {}", file.value(), form.error().message);
    }
    policy.form = std::move(*form);
    QUID_CHECK(policy.check());
    return policy;
}

Command& with_holder_options(Command& command, Given certificate) {
    return command
        .option("--certificate", "FILE|PKCS11-URI", "Your certificate, in PEM, DER or PKCS #12, or on a card",
                certificate)
        .option("--key", "FILE|PKCS11-URI", "Its private key, if that is in another place")
        .option("--password-file", "FILE", "Read the password or the PIN from this file, and not from the terminal");
}

Result<SecretBytes> HolderArguments::secret_for(std::string const& what) {
    if (!secrets_.contains(what)) {
        auto const file = arguments_.text("--password-file");
        QUID_TRY(typed, file ? read_file(*file, longest_secret) : read_secret(what, SecretEnd::first_line));
        auto line = without_byte_order_mark(as_text(typed));
        line = line.substr(0, line.find_first_of("\r\n"));
        secrets_[what].assign(line.begin(), line.end());
        wipe(typed.data(), typed.size());
    }
    return secrets_[what];
}

Result<std::vector<cert::Certificate>> HolderArguments::certificates() {
    auto const places = arguments_.has("--certificate") ? arguments_.all("--certificate") : arguments_.all("--key");
    std::vector<cert::Certificate> chain;
    for (auto const& place : places) {
        QUID_TRY(found, cert::read_certificates(place, std::bind_front(&HolderArguments::secret_for, this)));
        std::ranges::move(found, std::back_inserter(chain));
    }
    return chain;
}

Result<std::unique_ptr<cert::HolderKey>> HolderArguments::key() {
    return cert::open_key(arguments_.all(arguments_.has("--key") ? "--key" : "--certificate").at(0),
                          std::bind_front(&HolderArguments::secret_for, this));
}

} // namespace quid::cli
