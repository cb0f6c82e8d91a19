#include "quid/base/codec.hpp"

namespace quid {

void Writer::append(ByteView raw) {
    auto const used = buffer_.size();
    // Most values fit, which spares them a series of copies and wipes.
    constexpr std::size_t usual_size = 256;
    buffer_.reserve(usual_size);
    buffer_.resize(used + raw.size());
    std::ranges::copy(raw, buffer_.data() + used);
}

ByteView Reader::take(std::size_t size) {
    if (size > rest_.size()) {
        throw DecodeError("it ends too soon");
    }
    auto const taken = rest_.first(size);
    rest_ = rest_.subspan(size);
    return taken;
}

std::size_t Reader::read_count(std::size_t limit) {
    std::size_t const count = read<std::uint32_t>();
    if (count > limit || count > rest_.size()) {
        throw DecodeError("a list is too long");
    }
    return count;
}

FormatVersion Reader::read_version() {
    auto const version = read<FormatVersion>();
    if (version == 0 || version > highest_format_version) {
        throw DecodeError("it names no version");
    }
    return version;
}

std::size_t Reader::read_index(std::size_t count) {
    std::size_t const index = read<std::uint8_t>();
    if (index >= count) {
        throw VersionError("it is of an unknown kind, perhaps from a newer version of Quid");
    }
    return index;
}

void Reader::expect_end() const {
    if (!rest_.empty()) {
        throw DecodeError("bytes are left over");
    }
}

void refuse_version(FormatVersion found, FormatVersion ours) {
    throw VersionError(found > ours ? "it comes from a newer version of Quid"
                                    : "it comes from too old a version of Quid");
}

} // namespace quid
