#pragma once

#include "quid/base/bytes.hpp"

#include <filesystem>

namespace quid {

/// Owns a file descriptor.
class Descriptor {
public:
    explicit Descriptor(int descriptor = -1) : descriptor_(descriptor) {}
    Descriptor(Descriptor&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
    Descriptor& operator=(Descriptor&& other) noexcept {
        std::swap(descriptor_, other.descriptor_);
        return *this;
    }
    ~Descriptor();

    [[nodiscard]] int get() const { return descriptor_; }
    explicit operator bool() const { return descriptor_ >= 0; }

private:
    int descriptor_;
};

/// "cannot <action> <path>: <what errno says>"
[[nodiscard]] tl::unexpected<Error> file_error(std::string_view action, std::filesystem::path const& path);

/// Refuses a file of more than `limit` bytes without reading it all.
[[nodiscard]] Result<Bytes> read_file(std::filesystem::path const& path, std::size_t limit);

enum class Readers { owner, everyone };

/// Replaces the file durably. After a crash or a full disk it has either its old contents or the new.
[[nodiscard]] Result<> write_file(std::filesystem::path const& path, ByteView contents, Readers readers);

/// Creates the folder, if it is missing, for its owner only.
[[nodiscard]] Result<> make_private_folder(std::filesystem::path const& path);

} // namespace quid
