#include "quid/base/files.hpp"

#include "quid/base/random.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace quid {
namespace {

bool write_durably(Descriptor const& file, ByteView contents) {
    while (!contents.empty()) {
        auto const written = ::write(file.get(), contents.data(), contents.size());
        if (written < 0 && errno != EINTR) {
            return false;
        }
        contents = contents.subspan(std::max<ssize_t>(written, 0));
    }
    return ::fsync(file.get()) == 0;
}

} // namespace

Descriptor::~Descriptor() {
    if (descriptor_ >= 0) {
        ::close(descriptor_);
    }
}

tl::unexpected<Error> file_error(std::string_view action, std::filesystem::path const& path) {
    auto const cause = std::generic_category().message(errno);
    return fail("cannot {} {}: {}", action, path.string(), cause);
}

Result<Bytes> read_file(std::filesystem::path const& path, std::size_t limit) {
    Descriptor const file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
    if (!file) {
        return file_error("open", path);
    }
    Bytes contents;
    std::array<std::uint8_t, 1 << 16> block{};
    while (contents.size() <= limit) {
        auto const count = ::read(file.get(), block.data(), block.size());
        if (count == 0) {
            return contents;
        }
        if (count < 0 && errno != EINTR) {
            return file_error("read", path);
        }
        contents.insert(contents.end(), block.begin(), block.begin() + std::max<ssize_t>(count, 0));
    }
    return fail("{} is larger than the limit of {} bytes", path.string(), limit);
}

Result<> write_file(std::filesystem::path const& path, ByteView contents, Readers readers) {
    auto const folder = std::filesystem::absolute(path).parent_path();
    auto const draft = folder / (".draft-" + to_hex(random_value<FixedBytes<struct DraftTag, 8>>()));
    Descriptor const file(
        ::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, readers == Readers::owner ? 0600 : 0666));
    if (!file || !write_durably(file, contents) || ::rename(draft.c_str(), path.c_str()) != 0) {
        auto error = file_error("write", path);
        ::unlink(draft.c_str());
        return error;
    }
    Descriptor const entry(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (!entry || ::fsync(entry.get()) != 0) {
        return file_error("write", path);
    }
    return {};
}

Result<> make_private_folder(std::filesystem::path const& path) {
    std::error_code error;
    if (std::filesystem::create_directories(path, error)) {
        std::filesystem::permissions(path, std::filesystem::perms::owner_all, error);
    }
    if (error) {
        return fail("cannot create {}: {}", path.string(), error.message());
    }
    return {};
}

} // namespace quid
