#pragma once

#include "quid/daemon/rpc/schema/rss.hpp"
#include "quid/gui/link/daemon_mirror.hpp"

class QDialog;

namespace quid::gui {

/// With an id of 0, each of these makes a new one.
QDialog* open_feed_editor(QWidget* parent, DaemonMirror& daemon, api::RssFeed const& feed);
QDialog* open_rule_editor(QWidget* parent, DaemonMirror& daemon, api::RssRule const& rule,
                          std::vector<api::RssFeed> const& feeds);

} // namespace quid::gui
