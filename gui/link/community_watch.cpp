#include "quid/gui/link/community_watch.hpp"

namespace quid::gui {
namespace {

constexpr float community_poll_seconds = 2.5;

} // namespace

CommunityWatch::CommunityWatch(DaemonMirror& daemon, QObject* parent) : QObject(parent), daemon_(daemon) {
    connect(&daemon, &DaemonMirror::refreshed, this, &CommunityWatch::poll);
}

int CommunityWatch::unread_notices() const {
    return static_cast<int>(std::ranges::count_if(facts_.notices, &api::OperatorNotice::is_new));
}

void CommunityWatch::mark_notices_read() {
    api::MarkNoticesRead request;
    for (auto& notice : facts_.notices) {
        if (std::exchange(notice.is_new, false)) {
            request.numbers.push_back(notice.number);
        }
    }
    if (!request.numbers.empty()) {
        daemon_.change(request);
        // An answer that is on its way would call them new again.
        poll_.reset();
        due_at_ = daemon_.now() + community_poll_seconds;
        Q_EMIT changed();
    }
}

void CommunityWatch::refresh_soon() {
    due_at_ = 0;
    daemon_.refresh_soon();
}

void CommunityWatch::poll() {
    if (community_ != daemon_.wallet().community) {
        community_ = daemon_.wallet().community;
        poll_.reset();
        due_at_ = 0;
        announced_notices_.clear();
        accept({});
    }
    if (poll_ || !daemon_.wallet().member || daemon_.now() < due_at_) {
        return;
    }
    due_at_ = daemon_.now() + community_poll_seconds;
    poll_ = std::make_unique<QObject>();
    daemon_.connection().ask(api::GetCommunity(), poll_.get(), [this](Result<api::CommunityFacts> const& reply) {
        poll_.reset();
        if (reply) {
            accept(*reply);
        }
    });
}

void CommunityWatch::accept(api::CommunityFacts facts) {
    std::ranges::stable_sort(facts.wanted, std::greater(), &api::WantedTorrent::earnings);
    if (facts != facts_) {
        facts_ = std::move(facts);
        Q_EMIT changed();
        announce_news();
    }
}

void CommunityWatch::announce_news() {
    bool has_told = false;
    for (auto const& notice : facts_.notices) {
        if (notice.is_new && announced_notices_.insert(notice.number).second && !std::exchange(has_told, true)) {
            Q_EMIT notice_posted(notice);
        }
    }
    has_told = false;
    for (auto const& torrent : facts_.wanted) {
        if (announced_wishes_.insert(torrent.hash).second && !std::exchange(has_told, true)) {
            Q_EMIT seed_wanted(torrent);
        }
    }
}

} // namespace quid::gui

#include "moc_community_watch.cpp"
