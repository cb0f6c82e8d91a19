#include "quid/daemon/node/importing/imports.hpp"

#include "quid/daemon/node/files/folder.hpp"
#include "quid/daemon/node/importing/clients.hpp"
#include "quid/daemon/node/importing/newcomer.hpp"
#include "quid/daemon/rpc/methods.hpp"

#include <spdlog/spdlog.h>

namespace quid::node {
namespace {

/// A batch costs a few waits for the disk, and holds the library's lock while it is taken in.
constexpr std::size_t most_torrents_in_batch = 200;
constexpr std::size_t most_bytes_in_batch = 16 << 20;
/// Jobs whose reports can still be asked for, or that run.
constexpr std::size_t most_import_jobs = 8;

class Import {
public:
    Import(Library& library, api::StartImport const& request, std::filesystem::path scratch)
        : library_(library), request_(request), scratch_(std::move(scratch)) {}

    Result<api::ImportStatus> run(std::function<void(double)> const& show, std::stop_token const& stop) {
        auto const& [client, folder] = request_.source;
        QUID_CHECK(make_private_folder(scratch_));
        auto entries = client == api::OtherClient::transmission ? transmission_torrents(folder)
                                                                : qbittorrent_torrents(folder, scratch_);
        std::ranges::stable_sort(entries, {}, [](auto const& entry) { return std::pair(entry.place, entry.added); });
        is_running_ = is_client_running(client, folder);
        if (is_running_) {
            report_.notices.push_back(fmt::format(
                "{} is still running, so unfinished and private torrents come over paused. Quit it before you "
                "resume them here.",
                title_of(client)));
        }
        for (auto const& entry : entries) {
            if (stop.stop_requested()) {
                return fail("the import was cancelled: the torrents that were added by then stay");
            }
            take(entry);
            if (batch_.size() == most_torrents_in_batch || batch_bytes_ >= most_bytes_in_batch) {
                finish_batch();
            }
            show(static_cast<double>(report_.torrents.size()) / static_cast<double>(entries.size() + 1));
        }
        finish_batch();
        report_.progress = 1;
        report_.done = true;
        return std::move(report_);
    }

private:
    void take(FormerEntry const& entry) {
        auto& line = report_.torrents.emplace_back();
        line.name = entry.name;
        auto newcomer = attempt([&]() -> Result<Newcomer> {
            QUID_TRY(former, entry.read());
            return newcomer_of(std::move(former), request_.folder_map);
        });
        if (!newcomer) {
            line.outcome = api::ImportOutcome::left_out;
            line.note = newcomer.error().message;
            return;
        }
        auto& record = newcomer->stored.record;
        // Two clients must not write to one file, and a private tracker may take two for cheating.
        if (request_.paused || (is_running_ && (!record.completed || newcomer->is_private))) {
            record.run = RunChoice::paused;
        }
        line = {.name = newcomer->name,
                .hash = record.hashes.names().front(),
                .folder = record.final_folder.empty() ? record.placement.folder : record.final_folder,
                .size = newcomer->size,
                .labels = record.labels,
                .note = newcomer->note};
        batch_bytes_ += newcomer->metainfo.size() + newcomer->resume_data.size();
        lines_.push_back(report_.torrents.size() - 1);
        batch_.push_back(std::move(*newcomer));
    }

    void finish_batch() {
        auto const taken = request_.preview ? library_.would_take(batch_) : library_.take(batch_, scratch_);
        for (std::size_t at = 0; at < batch_.size(); ++at) {
            if (!taken[at]) {
                report_.torrents[lines_[at]].outcome = api::ImportOutcome::duplicate;
                report_.torrents[lines_[at]].note.clear();
            }
        }
        batch_.clear();
        lines_.clear();
        batch_bytes_ = 0;
    }

    Library& library_;
    api::StartImport const& request_;
    std::filesystem::path scratch_;
    bool is_running_ = false;
    api::ImportStatus report_;
    std::vector<Newcomer> batch_;
    /// The place in the report of each torrent in the batch.
    std::vector<std::size_t> lines_;
    std::size_t batch_bytes_ = 0;
};

} // namespace

Imports::Imports(Library& library) : library_(library), scratch_(library.folder() / "importing") {
    std::error_code absent;
    remove_all(scratch_, absent);
}

void Imports::add_methods(rpc::Methods& methods) {
    methods.add<api::FindImports>([](auto const& /*request*/) { return api::ImportSources{usual_import_sources()}; });
    methods.add<api::StartImport>([this](auto const& request) { return start(request); });
    methods.add<api::GetImport>([this](auto const& request) { return status(request.job); });
    methods.add<api::CancelImport>([this](auto const& request) {
        cancel(request.job);
        return api::Nothing();
    });
}

Result<api::ImportJob> Imports::start(api::StartImport request) {
    // No shell reads what is typed into the wizard.
    if (auto const* const home = secure_getenv("HOME"); home != nullptr && request.source.folder.starts_with("~/")) {
        request.source.folder.replace(0, 1, home);
    }
    if (!request.source.folder.starts_with('/')) {
        api::refuse(&api::ImportSource::folder, "must be an absolute path");
    }
    for (auto const& [from, to] : request.folder_map) {
        if (from.empty() || !to.starts_with('/')) {
            api::refuse(&api::StartImport::folder_map, "must lead from folders to absolute paths");
        }
    }
    QUID_TRY(folder, client_folder(request.source.client, request.source.folder));
    request.source.folder = folder;

    std::scoped_lock const lock(mutex_);
    auto const has_ended = [](auto const& job) { return job.second.outcome.has_value(); };
    if (jobs_.size() == most_import_jobs && std::ranges::any_of(jobs_, has_ended)) {
        jobs_.erase(std::ranges::find_if(jobs_, has_ended));
    }
    if (jobs_.size() == most_import_jobs) {
        return fail_for_now("{} imports are under way: wait until one has ended", most_import_jobs);
    }
    auto& job = jobs_[++last_job_];
    job.thread = std::jthread([this, &job, number = last_job_, request = std::move(request)](
                                  std::stop_token const& stop) { run(request, number, job, stop); });
    return api::ImportJob{last_job_};
}

void Imports::run(api::StartImport const& request, std::int64_t number, Job& job, std::stop_token const& stop) {
    auto const show = [&](double progress) {
        std::scoped_lock const lock(mutex_);
        job.progress = progress;
    };
    auto const scratch = scratch_ / std::to_string(number);
    auto outcome = attempt([&] { return Import(library_, request, scratch).run(show, stop); });
    std::error_code absent;
    remove_all(scratch, absent);
    if (outcome && !request.preview) {
        auto const count = [&](api::ImportOutcome which) {
            return std::ranges::count(outcome->torrents, which, &api::ImportedTorrent::outcome);
        };
        spdlog::info("Imported {} torrents from {}, and left out {}", count(api::ImportOutcome::added),
                     title_of(request.source.client), count(api::ImportOutcome::left_out));
    }
    std::scoped_lock const lock(mutex_);
    job.outcome = std::move(outcome);
}

Result<api::ImportStatus> Imports::status(api::ImportJob job) {
    std::scoped_lock const lock(mutex_);
    auto const found = jobs_.find(job.number);
    if (found == jobs_.end()) {
        return fail("the daemon knows no import {}: if it was restarted, import again to bring the rest", job.number);
    }
    return found->second.outcome.value_or(api::ImportStatus{found->second.progress});
}

void Imports::cancel(api::ImportJob job) {
    std::scoped_lock const lock(mutex_);
    if (auto const found = jobs_.find(job.number); found != jobs_.end()) {
        found->second.thread.request_stop();
    }
}

} // namespace quid::node
