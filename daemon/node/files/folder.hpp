// A download folder, and the system calls on what lies in it. None of them changes anything through a symbolic link.
#pragma once

#include "quid/base/files.hpp"
#include "quid/daemon/node/files/holding.hpp"

#include <optional>
#include <stop_token>

namespace quid::node {

/// A system call failed. `what` names the file and the cause.
class FileFailure : public std::runtime_error {
public:
    FileFailure(std::string_view action, std::filesystem::path const& path, int error_number = errno);
    [[nodiscard]] int number() const { return number_; }

private:
    int number_;
};

/// What lies at a path, where its links lead.
struct Sight {
    enum class Kind { nothing, file, other };
    Kind kind = Kind::nothing;
    Stamp stamp;
    unsigned mode = 0;
    std::int64_t bytes_on_disk = 0;
    bool has_hard_links = false;
    /// The start of the path up to its first symbolic link, if it has one.
    std::string link;
    /// The start of the path that keeps a new file from being made there, if any does.
    std::string obstacle;
};

/// Paths are relative to the folder. What fails throws FileFailure.
class Folder {
public:
    /// The path to the folder itself may have links.
    explicit Folder(std::filesystem::path const& path);

    /// Without links.
    [[nodiscard]] std::filesystem::path const& path() const { return path_; }
    [[nodiscard]] Stamp stamp() const;
    [[nodiscard]] Sight look(std::string const& path) const;
    /// What a symbolic link says, if the path is one.
    [[nodiscard]] std::optional<std::string> link_text(std::string const& path) const;

    [[nodiscard]] Descriptor open_to_read(std::string const& path) const;
    [[nodiscard]] Descriptor open_to_write(std::string const& path) const;
    /// These make the folders on the way, and fail with EEXIST rather than replace anything.
    [[nodiscard]] Descriptor create(std::string const& path, unsigned mode) const;
    void create_link(std::string const& path, std::string const& text) const;
    /// Returns false if `target` is on another drive.
    [[nodiscard]] bool rename(std::string const& path, Folder const& target, std::string const& new_path) const;

    enum class Existing { keep, replace };
    /// The copy has the date and mode of the original. It appears under `new_path` only once it is whole and on the
    /// disk, and until then is called `scratch_name`.
    void copy(std::string const& path, Folder const& target, std::string const& new_path,
              std::string const& scratch_name, Existing existing, std::stop_token const& stop) const;

    void remove(std::string const& path) const;
    /// Those on the way to the path.
    void remove_empty_folders(std::string const& path) const;
    /// Gives a folder the mode and date that another had.
    void set_mode_and_date(std::string const& path, Sight const& model) const;

private:
    enum class Missing { fail, create };
    [[nodiscard]] Descriptor parent_of(std::string const& path, Missing missing) const;

    std::filesystem::path path_;
    Descriptor descriptor_;
};

[[nodiscard]] Stamp stamp_of(Descriptor const& file);
/// Follows links. Nothing if the path leads nowhere.
[[nodiscard]] std::optional<Stamp> stamp_at(std::filesystem::path const& path);

/// Returns how much was read, which is less only at the end of the file. `name` is for the failure.
std::size_t read_at(Descriptor const& file, std::int64_t offset, std::span<char> buffer, std::string const& name);
void write_at(Descriptor const& file, std::int64_t offset, std::span<char const> data, std::string const& name);

[[nodiscard]] bool is_mount_point(std::filesystem::path const& path);

} // namespace quid::node
