#include "quid/gui/dialogs/destination.hpp"

#include "quid/gui/widgets/form.hpp"

#include <QFormLayout>
#include <QLineEdit>

namespace quid::gui {

Destination::Destination(DaemonMirror& daemon) : daemon_(daemon) {
    auto* const form = form_layout();
    form->setContentsMargins({});
    add_field(form, tr("Save &in"), folder_, folder_row(daemon, folder_));
    add_field(form, tr("&Labels"), labels_, row({{labels_, 1}, space_}, 16));
    setLayout(form);
    connect(folder_, &QLineEdit::editingFinished, this, &Destination::ask_free_space);
    connect(labels_, &QLineEdit::textChanged, this, &Destination::follow_labels);
    follow_labels();
}

void Destination::expect_size(qint64 bytes) {
    wanted_bytes_ = bytes;
    show_space();
}

void Destination::add_to(api::AddTorrent& request) const {
    request.choices.labels = comma_list(labels_->text());
    if (folder() != usual_folder_) {
        request.folder = folder();
    }
}

std::string Destination::folder() const {
    return folder_->text().trimmed().toStdString();
}

void Destination::follow_labels() {
    auto const& folders = daemon_.settings().label_dirs;
    auto const labels = comma_list(labels_->text());
    auto const first = std::ranges::find_if(labels, [&](std::string const& name) { return folders.contains(name); });
    auto const before =
        std::exchange(usual_folder_, first == labels.end() ? daemon_.settings().download_dir : folders.at(*first));
    if (folder() == before && usual_folder_ != before) {
        folder_->setText(QString::fromStdString(usual_folder_));
        ask_free_space();
    }
}

void Destination::ask_free_space() {
    daemon_.connection().order(api::GetFreeSpace{folder()}, this, [this](Result<api::FreeSpace> const& reply) {
        free_bytes_ = reply ? reply->free_bytes : -1;
        show_space();
    });
}

void Destination::show_space() {
    bool const fits = free_bytes_ >= wanted_bytes_;
    space_->setText(
        free_bytes_ < 0
            ? QString()
            : (fits ? tr("%1 free on the disk") : tr("Only %1 free on the disk")).arg(size_text(free_bytes_)));
    set_tone(space_, fits ? Tone::muted : Tone::danger);
}

} // namespace quid::gui
