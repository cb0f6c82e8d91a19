// The options that the commands about certificates share.
#pragma once

#include "quid/certificates/proof.hpp"
#include "quid/daemon/cli/command.hpp"

namespace quid::cli {

/// --ca and --template.
Command& with_policy_options(Command& command, Given authorities);
[[nodiscard]] Result<cert::Policy> policy_argument(Arguments const& arguments);

/// --certificate, --key and --password-file.
Command& with_holder_options(Command& command, Given certificate);

/// The holder's files or card. It asks for each password once.
class HolderArguments {
public:
    explicit HolderArguments(Arguments const& arguments) : arguments_(arguments) {}

    [[nodiscard]] Result<std::vector<cert::Certificate>> certificates();
    [[nodiscard]] Result<std::unique_ptr<cert::HolderKey>> key();

private:
    [[nodiscard]] Result<SecretBytes> secret_for(std::string const& what);

    Arguments const& arguments_;
    std::map<std::string, SecretBytes> secrets_;
};

} // namespace quid::cli
