// The files by which the operator of a separate server makes it known to the bank's: a tag, and hex with a checksum.
#pragma once

#include "quid/base/codec.hpp"
#include "quid/cashlib/community/pasted.hpp"

namespace quid::community {

struct DescriptionKind {
    char const* tag;
    /// As in the name of its commands.
    std::string_view role;
    std::string_view article;

    [[nodiscard]] auto damaged() const {
        return fail("the {}'s description is damaged or cut short: ask its operator for a new copy", role);
    }
};

/// Takes the text however it was wrapped or quoted on its way, and refuses one that was damaged.
template <class T>
[[nodiscard]] Result<T> read_description(DescriptionKind const& kind, std::string_view text) {
    auto const bare = lower_case(without_wrapping(text));
    if (!bare.starts_with(kind.tag)) {
        return fail("this is not {0} {1}'s description: use the file that `quid {1} init` wrote", kind.article,
                    kind.role);
    }
    auto described =
        from_checked_hex(bare.substr(std::string_view(kind.tag).size()), kind.tag).and_then([](Bytes const& bytes) {
            return decode<T>(bytes);
        });
    if (!described) {
        return kind.damaged();
    }
    return described;
}

} // namespace quid::community
