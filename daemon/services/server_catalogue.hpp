// Where a bank keeps its catalogue. That is opened apart from the other stores, so that trouble with it stops nothing
// else.
#pragma once

#include "quid/daemon/catalogue/server/keeper.hpp"
#include "quid/daemon/services/server_folder.hpp"

namespace quid::services {

constexpr char const* catalogue_file = "catalogue.db";
/// Tells a catalogue that is lost from one that a bank of the first release never had.
constexpr char const* catalogue_mark_file = "catalogue.made";

/// The catalogue of a bank's folder, which follows `quid bank migrate`. Safe to share between threads.
class ServerCatalogue {
public:
    explicit ServerCatalogue(ServerFolder folder) : folder_(std::move(folder)) {}

    /// Returns what `work(Keeper&)` does, and calls it again if the store moved meanwhile. The first use opens the
    /// store, and makes one for a bank that never had any. A store that fails, or cannot be opened, throws.
    template <class Work>
    auto use(Work const& work) {
        while (true) {
            auto const open = current();
            auto outcome = work(*open->keeper);
            if (is_in_place(*open)) {
                return outcome;
            }
        }
    }

    /// Makes an empty catalogue in place of one that is lost. Refuses if there is one, even a damaged one.
    [[nodiscard]] Result<> start_anew() const;
    /// Adds the catalogue to a backup that `ServerFolder::back_up` has made. If that fails, the rest stays good.
    [[nodiscard]] Result<> back_up(std::filesystem::path const& target) const;

private:
    struct Open {
        store::Place place;
        std::unique_ptr<catalogue::server::Keeper> keeper;
    };

    [[nodiscard]] std::shared_ptr<Open const> current();
    [[nodiscard]] bool is_in_place(Open const& open) const;
    [[nodiscard]] bool was_made() const;

    ServerFolder folder_;
    std::mutex mutex_;
    std::shared_ptr<Open const> open_;
};

/// Makes or opens the store, and then marks the folder as having one.
[[nodiscard]] Result<std::unique_ptr<catalogue::server::Keeper>>
make_catalogue(std::filesystem::path const& folder, store::Place const& place, catalogue::Profile const& profile);

} // namespace quid::services
