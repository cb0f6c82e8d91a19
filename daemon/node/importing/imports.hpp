// Bringing another client's torrents over, as a job in the background.
#pragma once

#include "quid/daemon/node/torrents/library.hpp"
#include "quid/daemon/rpc/schema/importing.hpp"

namespace quid::node {

/// Any thread may call it, but not while it holds the library's lock.
class Imports {
public:
    explicit Imports(Library& library);

    void add_methods(rpc::Methods& methods);

private:
    struct Job {
        double progress = 0;
        std::optional<Result<api::ImportStatus>> outcome;
        std::jthread thread;
    };

    [[nodiscard]] Result<api::ImportJob> start(api::StartImport request);
    [[nodiscard]] Result<api::ImportStatus> status(api::ImportJob job);
    void cancel(api::ImportJob job);
    void run(api::StartImport const& request, std::int64_t number, Job& job, std::stop_token const& stop);

    Library& library_;
    /// Each job has a folder in this one while it runs.
    std::filesystem::path scratch_;
    std::mutex mutex_;
    std::int64_t last_job_ = 0;
    std::map<std::int64_t, Job> jobs_;
};

} // namespace quid::node
