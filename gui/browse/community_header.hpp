#pragma once

#include "quid/gui/link/community_watch.hpp"
#include "quid/gui/widgets/parts.hpp"

namespace quid::gui {

/// The community's name and contact, its newest notice, and what members have asked this one to seed.
class CommunityHeader : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(CommunityHeader)

public:
    CommunityHeader(DaemonMirror& daemon, CommunityWatch& community);

private:
    void refresh();
    void show_wishes();
    void open_notices();
    void open_wishes();
    void seed(api::Selection const& torrents);

    DaemonMirror& daemon_;
    CommunityWatch& community_;
    QLabel* name_ = new ElidedLabel;
    QLabel* contact_ = new ElidedLabel;
    QPushButton* about_;
    Notice* notice_ = new Notice;
    Notice* wishes_ = new Notice;
    Notice* pending_ = new Notice;
};

} // namespace quid::gui
