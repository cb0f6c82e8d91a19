#include "quid/daemon/node/node.hpp"

#include "quid/daemon/http/client.hpp"
#include "quid/daemon/node/blocklist/blocklist.hpp"
#include "quid/daemon/node/catalogue/steward.hpp"
#include "quid/daemon/node/creation.hpp"
#include "quid/daemon/node/importing/imports.hpp"
#include "quid/daemon/node/methods/methods.hpp"
#include "quid/daemon/node/metrics.hpp"
#include "quid/daemon/node/patron/patron.hpp"
#include "quid/daemon/node/playing/playback.hpp"
#include "quid/daemon/node/rss/reader.hpp"
#include "quid/daemon/node/scrapes/scraper.hpp"
#include "quid/daemon/node/seedbox/earnings.hpp"
#include "quid/daemon/node/seedbox/seedbox.hpp"
#include "quid/daemon/node/watch_folder.hpp"

namespace quid::node {

struct Node::Parts {
    Parts(std::unique_ptr<Library> opened, Options const& options, catalogue::Copy& copy)
        : library(std::move(opened)),
          web({.route = [route = options.route] { return route.get(); }, .max_body = max_metainfo_size}),
          creations(*library, copy, options.community), watch_folder(*library), catalogue(copy),
          steward(*library, copy), seedbox_store(options.folder), earnings(*library, seedbox_store.database()),
          seedbox(*library, copy, seedbox_store, options.credit), patron(*library, copy) {}

    std::unique_ptr<Library> library;
    Playback playback{*library};
    http::Client web;
    Creations creations;
    Imports imports{*library};
    WatchFolder watch_folder;
    catalogue::Copy& catalogue;
    Steward steward;
    SeedboxStore seedbox_store;
    RecentEarnings earnings;
    Seedbox seedbox;
    Patron patron;
    Scraper scraper{*library};
    rss::FeedReader feeds{*library, catalogue};
};

Result<std::unique_ptr<Node>> Node::open(Options const& options, catalogue::Copy& catalogue) {
    QUID_TRY(library, Library::open(options));
    return std::unique_ptr<Node>(new Node(std::make_unique<Parts>(std::move(library), options, catalogue)));
}

Node::Node(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}

Node::~Node() = default;

void Node::add_methods(rpc::Methods& methods) {
    add_daemon_methods(methods, *parts_->library);
    add_listing_method(methods, *parts_->library, parts_->earnings, parts_->catalogue);
    add_adding_methods(methods, *parts_->library, parts_->web, parts_->creations, parts_->catalogue);
    add_catalogue_methods(methods, *parts_->library, parts_->catalogue, parts_->steward);
    parts_->imports.add_methods(methods);
    add_action_methods(methods, *parts_->library);
    add_file_methods(methods, *parts_->library);
    parts_->playback.add_methods(methods);
    add_ban_methods(methods, *parts_->library);
    parts_->seedbox.add_methods(methods);
    parts_->patron.add_methods(methods);
    parts_->feeds.add_methods(methods);
}

std::jthread Node::run_seedbox() {
    return parts_->seedbox.run();
}

std::jthread Node::run_patron() {
    return parts_->patron.run();
}

void Node::cancel_requests() {
    parts_->web.cancel();
    parts_->library->blocklist().cancel();
    parts_->feeds.stop();
}

http::Response Node::play(http::Request const& request) {
    return parts_->playback.answer(request);
}

std::string Node::metrics() {
    return metrics_of(*parts_->library);
}

std::uint16_t Node::peer_port() {
    auto const lock = parts_->library->enter();
    return parts_->library->network().port;
}

p2p::Trading& Node::trading() {
    return parts_->library->trading();
}

tracker::LocalPeer& Node::local_peer() {
    return parts_->library->finder();
}

} // namespace quid::node
