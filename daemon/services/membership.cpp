#include "quid/daemon/services/membership.hpp"

#include "quid/daemon/catalogue/copy/copy.hpp"
#include "quid/daemon/services/admission_errand.hpp"
#include "quid/daemon/services/auditing.hpp"
#include "quid/daemon/services/links.hpp"
#include "quid/daemon/services/news_watch.hpp"
#include "quid/daemon/services/phrase_keeper.hpp"
#include "quid/p2p/plugin/trading.hpp"

#include <boost/asio/ip/host_name.hpp>
#include <spdlog/spdlog.h>

#include <atomic>
#include <condition_variable>
#include <shared_mutex>
#include <thread>

namespace quid::services {
namespace {

/// The wallet names a time on the wall clock, which may be set or sleep meanwhile.
constexpr Duration longest_pause = std::chrono::seconds(30);
constexpr Duration longest_refresh = std::chrono::seconds(2);
/// After a start or a join.
constexpr Duration longest_wait_for_pass = std::chrono::seconds(5);

void log_problem_change(std::string_view server, std::string const& before, std::string const& now) {
    if (now != before) {
        now.empty() ? spdlog::info("The {} answers again", server)
                    : spdlog::warn("Trouble with the {}: {}", server, now);
    }
}

} // namespace

class Membership::Parts final : public DisputeLink {
public:
    Parts(http::RouteSource route, KeyringUse keyring) : links_(std::move(route)), keyring_(keyring) {}

    Result<> open_wallet(std::filesystem::path const& file) {
        wallet::Listeners listeners{.on_work = [this] { wake(); },
                                    .on_change = [this] { with_trading(&p2p::Trading::funds_changed); }};
        QUID_TRY(opened, wallet::Wallet::open(file, links_, std::move(listeners)));
        wallet_ = std::move(opened);
        wallet_->name_machine(boost::asio::ip::host_name());
        auditing_.emplace(*wallet_);
        phrase_keeper_.emplace(*wallet_, file.parent_path());
        catalogue_.emplace(file.parent_path(), credentials(),
                           catalogue::Couriers{std::bind_front(&ServerLinks::ask_catalogue, &links_),
                                               std::bind_front(&ServerLinks::ask_as_publisher, &links_)});
        return {};
    }

    wallet::Wallet& wallet() { return *wallet_; }
    Auditing& auditing() { return *auditing_; }
    PhraseKeeper& phrase_keeper() { return *phrase_keeper_; }
    catalogue::Copy& catalogue() { return *catalogue_; }

    guests::Credentials credentials() {
        return {[this] { return wallet_->parameters(); },
                [this](PassScope scope, Digest const& context) { return show_pass(scope, context); }};
    }

    Result<DisputeAnswer> ask(DisputeRequest const& request) override {
        return links_.ask_arbiter(wallet_->parameters().value().arbiter.server, request);
    }

    void start(p2p::Trading& trading) {
        pass_due_ = Clock::now() + longest_wait_for_pass;
        set_trading(&trading);
        if (wallet_->seed_keeping().is_locked) {
            trading.await_wallet();
        }
        hand_over();
        phrase_keeper_->start([this] { hand_over(); });
        upkeep_ = std::thread([this] { keep_up(); });
        auditing_->start();
        catalogue_->start();
    }

    void stop() {
        {
            std::scoped_lock const lock(mutex_);
            stopping_ = true;
        }
        changed_.notify_all();
        links_.cancel();
        catalogue_->stop();
        auditing_->stop();
        phrase_keeper_->stop();
        if (upkeep_.joinable()) {
            upkeep_.join();
        }
        set_trading(nullptr);
        news_.reset();
    }

    /// Trading gets the wallet once, as soon as it is a member and unlocked.
    void hand_over() {
        if (auto const parameters = wallet_->parameters(); parameters && !wallet_->seed_keeping().is_locked) {
            with_trading([&](p2p::Trading& trading) {
                if (!handed_over_.exchange(true)) {
                    trading.join({parameters->id(), *wallet_, *this});
                    news_.emplace(*wallet_, links_);
                }
            });
            wake();
            catalogue_->read({});
        }
    }

    AdmissionErrand errand_for(wallet::Applicant const& applicant) { return {links_, applicant}; }

    /// For a join or a restore.
    Result<> enrol(std::function<Result<>()> const& step) {
        bool const was_member = wallet_->parameters().has_value();
        pass_due_ = Clock::now() + longest_pause;
        auto enrolled = step();
        pass_due_ = Clock::now() + longest_wait_for_pass;
        hand_over();
        if (enrolled && !was_member && keyring_ == KeyringUse::by_default) {
            if (auto const kept = phrase_keeper_->keep_in(wallet::SeedPlace::keyring, IfLocked::fail); !kept) {
                spdlog::info("Not using a keyring: {}", kept.error().message);
            }
        }
        return enrolled;
    }

    void refresh() {
        wallet_->refresh();
        std::unique_lock lock(mutex_);
        // A round that is under way may have missed the request.
        auto const wanted = rounds_begun_ + 1;
        woken_ = true;
        changed_.notify_all();
        changed_.wait_for(lock, longest_refresh, [&] { return stopping_ || rounds_done_ >= wanted; });
    }

    bool await_upkeep(Duration longest) {
        std::unique_lock lock(mutex_);
        auto const done = rounds_done_;
        changed_.wait_for(lock, longest, [&] { return stopping_ || rounds_done_ > done; });
        return !stopping_;
    }

    void with_trading(std::function<void(p2p::Trading&)> const& use) {
        std::shared_lock const lock(trading_mutex_);
        if (trading_ != nullptr) {
            use(*trading_);
        }
    }

private:
    using Clock = std::chrono::steady_clock;

    /// A failure would make the caller pause for longer than the upkeep needs to fetch a pass.
    Result<ShownPass> show_pass(PassScope scope, Digest const& context) {
        for (;; std::this_thread::sleep_for(std::chrono::milliseconds(50))) {
            auto pass = attempt([&] { return wallet_->show_pass(wall_clock(), scope, context, std::nullopt); });
            if (pass || !pass.error().is_transient() || stopping_ || Clock::now() > pass_due_.load()) {
                return pass;
            }
        }
    }

    void set_trading(p2p::Trading* trading) {
        std::scoped_lock const lock(trading_mutex_);
        trading_ = trading;
    }

    void wake() {
        std::scoped_lock const lock(mutex_);
        woken_ = true;
        changed_.notify_all();
    }

    void keep_up() {
        std::unique_lock lock(mutex_);
        while (!stopping_) {
            woken_ = false;
            ++rounds_begun_;
            lock.unlock();
            auto const pause = handed_over_ ? maintain() : longest_pause;
            lock.lock();
            ++rounds_done_;
            changed_.notify_all();
            changed_.wait_for(lock, pause, [&] { return stopping_ || woken_; });
        }
    }

    Duration maintain() {
        try {
            auto const next = wallet_->maintain(wall_clock());
            if (auto status = wallet_->status(); !stopping_) {
                log_problem_change("bank", logged_.bank_problem, status.bank_problem);
                log_problem_change("arbiter", logged_.arbiter_problem, status.arbiter_problem);
                logged_ = std::move(status);
            }
            return std::min(next - wall_clock(), longest_pause);
        } catch (std::exception const& error) {
            spdlog::error("The wallet's upkeep failed: {}", error.what());
            return longest_pause;
        }
    }

    ServerLinks links_;
    KeyringUse keyring_;

    std::shared_mutex trading_mutex_;
    p2p::Trading* trading_ = nullptr;
    std::atomic<bool> handed_over_ = false;
    std::atomic<Clock::time_point> pass_due_;

    std::mutex mutex_;
    std::condition_variable changed_;
    std::atomic<bool> stopping_ = false;
    bool woken_ = false;
    std::uint64_t rounds_begun_ = 0;
    std::uint64_t rounds_done_ = 0;

    wallet::AccountStatus logged_;
    std::unique_ptr<wallet::Wallet> wallet_;
    std::optional<Auditing> auditing_;
    std::optional<PhraseKeeper> phrase_keeper_;
    std::optional<catalogue::Copy> catalogue_;
    std::optional<NewsWatch> news_;
    std::thread upkeep_;
};

Result<std::unique_ptr<Membership>> Membership::open(std::filesystem::path const& folder, http::RouteSource route,
                                                     KeyringUse keyring) {
    auto parts = std::make_unique<Parts>(std::move(route), keyring);
    QUID_CHECK(parts->open_wallet(folder / "wallet.db"));
    return std::unique_ptr<Membership>(new Membership(std::move(parts)));
}

Membership::Membership(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Membership::~Membership() {
    stop();
}

void Membership::start(p2p::Trading& trading) {
    parts_->start(trading);
}

void Membership::stop() {
    parts_->stop();
}

Result<> Membership::join(community::Invite const& invite) {
    wallet::Admitter admitter;
    if (invite.kind == community::LinkKind::blind_invite) {
        admitter = [&](wallet::Applicant const& applicant) { return parts_->errand_for(applicant).join(invite); };
    }
    return parts_->enrol([&] { return wallet().join(wall_clock(), invite, admitter); });
}

Result<admission::Application> Membership::apply(community::Invite const& link) {
    QUID_TRY(applicant, wallet().apply(link));
    return parts_->errand_for(applicant).application();
}

Result<> Membership::join(community::Invite const& link, admission::Credential const& credential) {
    auto const admitter = [&](wallet::Applicant const& applicant) {
        return parts_->errand_for(applicant).join(credential);
    };
    return parts_->enrol([&] { return wallet().join(wall_clock(), {link.bank_url, link.community}, admitter); });
}

Result<community::Invite> Membership::fetch_invite(community::Invite const& link,
                                                   admission::Credential const& credential) {
    QUID_TRY(applicant, wallet().apply(link));
    return parts_->errand_for(applicant).fetch_invite(link, credential);
}

Result<> Membership::restore(community::Invite const& link, std::string_view phrase) {
    return parts_->enrol([&] { return wallet().restore(wall_clock(), link, phrase); });
}

Result<> Membership::unlock(std::string_view phrase) {
    QUID_CHECK(wallet().unlock(phrase));
    parts_->hand_over();
    return {};
}

void Membership::refresh() {
    parts_->refresh();
}

bool Membership::await_upkeep(Duration longest) {
    return parts_->await_upkeep(longest);
}

std::optional<CommunityId> Membership::community() {
    auto const parameters = wallet().parameters();
    return parameters ? std::optional(parameters->id()) : std::nullopt;
}

guests::Credentials Membership::credentials() {
    auto credentials = parts_->credentials();
    credentials.parameters = [this] { return wallet().is_shut_out() ? std::nullopt : wallet().parameters(); };
    return credentials;
}

std::vector<p2p::DisputeStatus> Membership::disputes() {
    std::vector<p2p::DisputeStatus> pending;
    parts_->with_trading([&](p2p::Trading& trading) { pending = trading.disputes(); });
    return pending;
}

Duration Membership::arbiter_lag() {
    Duration lag{};
    parts_->with_trading([&](p2p::Trading& trading) { lag = trading.arbiter_lag(); });
    return lag;
}

wallet::Wallet& Membership::wallet() {
    return parts_->wallet();
}

catalogue::Copy& Membership::catalogue() {
    return parts_->catalogue();
}

Auditing& Membership::auditing() {
    return parts_->auditing();
}

PhraseKeeper& Membership::phrase_keeper() {
    return parts_->phrase_keeper();
}

} // namespace quid::services
