#include "quid/daemon/node/blocklist/unpacking.hpp"

#include "quid/base/text.hpp"

#include <zlib.h>

#include <memory>

namespace quid::node {
namespace {

constexpr std::string_view gzip_magic = "\x1f\x8b";

/// `cat a.gz b.gz` is gzip too.
Result<std::string> gunzip_list(std::string_view packed, std::size_t limit) {
    constexpr int gzip_only = 16 + MAX_WBITS;
    z_stream stream{};
    if (inflateInit2(&stream, gzip_only) != Z_OK) {
        throw std::bad_alloc();
    }
    std::unique_ptr<z_stream, decltype(&inflateEnd)> const ending(&stream, inflateEnd);
    stream.next_in = const_cast<Bytef*>(as_bytes(packed).data());
    stream.avail_in = static_cast<uInt>(packed.size());
    std::string text;
    Bytes part(1 << 16);
    for (;;) {
        stream.next_out = part.data();
        stream.avail_out = static_cast<uInt>(part.size());
        int const status = inflate(&stream, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END) {
            return fail("its gzip data is damaged or cut short");
        }
        auto const inflated = as_text(ByteView(part).first(part.size() - stream.avail_out));
        if (text.size() + inflated.size() > limit) {
            return fail("it unpacks to more than {}", format_size(static_cast<std::int64_t>(limit)));
        }
        text += inflated;
        if (status == Z_STREAM_END) {
            if (!packed.substr(packed.size() - stream.avail_in).starts_with(gzip_magic)) {
                return text;
            }
            inflateReset(&stream);
        }
    }
}

} // namespace

Result<std::string> unpack_list(std::string_view contents, std::size_t limit) {
    QUID_TRY(text, contents.starts_with(gzip_magic) ? gunzip_list(contents, limit) : std::string(contents));
    for (std::string_view const magic : {"PK\x03\x04", "7z\xbc\xaf", "\xfd\x37zXZ", "\xff\xff\xff\xffP2B"}) {
        if (text.starts_with(magic)) {
            return fail("it is a zip, 7z, xz or P2B file: use the list as plain text or gzip");
        }
    }
    if (text.starts_with("\xef\xbb\xbf")) {
        text.erase(0, 3);
    } else if (text.starts_with("\xff\xfe") || text.starts_with("\xfe\xff")) {
        std::size_t const low = text.front() == '\xff' ? 0 : 1;
        std::size_t size = 0;
        for (std::size_t at = 2; at + 1 < text.size(); at += 2) {
            text[size++] = text[at + 1 - low] == '\0' ? text[at + low] : '?';
        }
        text.resize(size);
    }
    return std::move(text);
}

} // namespace quid::node
