#include "quid/daemon/services/server_catalogue.hpp"

#include "quid/base/files.hpp"
#include "quid/daemon/catalogue/server/schema.hpp"

namespace quid::services {
namespace {

Result<> mark_catalogue_as_made(std::filesystem::path const& folder) {
    constexpr std::string_view words = "This bank has a catalogue. If that is lost, this file keeps it from being "
                                       "begun anew unnoticed.\n";
    return write_file(folder / catalogue_mark_file, as_bytes(words), Readers::owner);
}

void remove_catalogue_files(std::filesystem::path const& folder) {
    for (std::error_code absent; std::string const suffix : {"", "-wal", "-shm"}) {
        remove(folder / (catalogue_file + suffix), absent);
    }
}

} // namespace

Result<std::unique_ptr<catalogue::server::Keeper>>
make_catalogue(std::filesystem::path const& folder, store::Place const& place, catalogue::Profile const& profile) {
    QUID_TRY(keeper, catalogue::server::Keeper::open(place, profile));
    QUID_CHECK(mark_catalogue_as_made(folder));
    return std::move(keeper);
}

bool ServerCatalogue::was_made() const {
    return exists(folder_.path() / catalogue_mark_file);
}

bool ServerCatalogue::is_in_place(Open const& open) const {
    // SQLite would go on writing to a file that has been deleted.
    auto const* const file = std::get_if<std::filesystem::path>(&open.place);
    return folder_.place_of(catalogue_file) == open.place && (file == nullptr || exists(*file));
}

std::shared_ptr<ServerCatalogue::Open const> ServerCatalogue::current() {
    std::scoped_lock const lock(mutex_);
    if (!open_ || !is_in_place(*open_)) {
        open_.reset();
        auto const place = or_throw(folder_.place_of(catalogue_file));
        open_ =
            std::make_shared<Open const>(Open{place, or_throw(was_made() ? catalogue::server::Keeper::open(place)
                                                                         : make_catalogue(folder_.path(), place, {}))});
    }
    return open_;
}

Result<> ServerCatalogue::start_anew() const {
    QUID_TRY(place, folder_.place_of(catalogue_file));
    if (auto const* const file = std::get_if<std::filesystem::path>(&place)) {
        if (exists(*file)) {
            return fail("{} is still there: to give it up, stop the server and move it away first", file->string());
        }
        remove_catalogue_files(folder_.path());
    } else {
        QUID_TRY(database, store::Database::open(place, catalogue::server::schema));
        if (!database->is_empty()) {
            return fail("the catalogue is still there: to give it up, drop the schema quid_catalogue first");
        }
    }
    QUID_CHECK(make_catalogue(folder_.path(), place, {}));
    return {};
}

Result<> ServerCatalogue::back_up(std::filesystem::path const& target) const {
    auto const copied = attempt([&]() -> Result<> {
        QUID_TRY(place, folder_.place_of(catalogue_file));
        if (!was_made()) {
            QUID_CHECK(make_catalogue(folder_.path(), place, {}));
        }
        QUID_CHECK(mark_catalogue_as_made(target));
        auto const& schema = catalogue::server::schema;
        QUID_TRY(source, store::Database::open(place, schema, store::IfMissing::refuse, store::Checking::none));
        QUID_TRY(copy, store::Database::open(target / catalogue_file, schema));
        return source->copy_to(*copy);
    });
    if (!copied) {
        remove_catalogue_files(target);
    }
    return copied;
}

} // namespace quid::services
