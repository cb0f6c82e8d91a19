#pragma once

#include "quid/base/result.hpp"

namespace quid::community {

/// For what the "bank" or the "arbiter" sent in a later format.
[[nodiscard]] inline tl::unexpected<Error> runs_newer_quid(std::string_view server,
                                                           std::string_view purpose = "go on trading") {
    return fail_as_incompatible("the {} runs a newer version of Quid: upgrade Quid to {}", server, purpose);
}

} // namespace quid::community
