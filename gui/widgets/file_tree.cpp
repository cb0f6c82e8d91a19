#include "quid/gui/widgets/file_tree.hpp"

#include "quid/gui/widgets/table.hpp"

#include <QContextMenuEvent>
#include <QMenu>

namespace quid::gui {
namespace {

enum FileColumn : std::uint8_t { file_name, file_size, file_progress, file_priority };

using FileChoiceKind = std::optional<api::FileSet> api::FileChoices::*;

FileChoiceKind wanted_choice(bool wanted) {
    return wanted ? &api::FileChoices::wanted : &api::FileChoices::unwanted;
}

FileChoiceKind priority_choice(int priority) {
    using api::FileChoices;
    return priority > 0   ? &FileChoices::high_priority
           : priority < 0 ? &FileChoices::low_priority
                          : &FileChoices::normal_priority;
}

/// A choice with no file stays unset: to the daemon, an empty list means every file.
void add_to_choice(api::FileChoices& choices, FileChoiceKind kind, int file) {
    auto& files = choices.*kind;
    (files ? *files : files.emplace()).indices.push_back(file);
}

} // namespace

class FileModel : public QAbstractItemModel {
public:
    FileModel(QObject* parent, FileTree::Listener changed) : QAbstractItemModel(parent), changed_(std::move(changed)) {}

    std::vector<Heading> const headings{{FileTree::tr("Name")},
                                        {FileTree::tr("Size"), 11, true},
                                        {FileTree::tr("Progress"), 9, true},
                                        {FileTree::tr("Priority"), 11}};

    [[nodiscard]] std::vector<File> const& files() const { return files_; }

    [[nodiscard]] FileEntry entry(QModelIndex const& index) const {
        auto path = node(index).name;
        for (auto above = node(index).parent; above != 0; above = nodes_[above].parent) {
            path.prepend(nodes_[above].name + '/');
        }
        return {path, node(index).file};
    }

    /// Returns whether the tree is a new one.
    bool replace(std::vector<File> files) {
        bool const same = std::ranges::equal(files, files_, {}, &File::path, &File::path);
        if (!same) {
            beginResetModel();
        }
        files_ = std::move(files);
        if (!same) {
            grow_tree();
            endResetModel();
        }
        add_up();
        return !same;
    }

    void set_wanted(QModelIndexList const& roots, bool wanted) {
        change(roots, wanted_choice(wanted), [&](File& file) { file.wanted = wanted; });
    }

    void set_priority(QModelIndexList const& roots, int priority) {
        change(roots, priority_choice(priority), [&](File& file) { file.priority = priority; });
    }

    [[nodiscard]] QModelIndex index(int row, int column, QModelIndex const& parent) const override {
        return hasIndex(row, column, parent) ? createIndex(row, column, node(parent).children[row]) : QModelIndex();
    }

    [[nodiscard]] QModelIndex parent(QModelIndex const& child) const override {
        auto const above = node(child).parent;
        return above == 0 ? QModelIndex() : createIndex(nodes_[above].row, 0, above);
    }

    [[nodiscard]] int rowCount(QModelIndex const& parent) const override {
        return parent.column() > 0 ? 0 : static_cast<int>(node(parent).children.size());
    }

    [[nodiscard]] int columnCount(QModelIndex const& /*parent*/) const override { return file_priority + 1; }

    [[nodiscard]] Qt::ItemFlags flags(QModelIndex const& index) const override {
        return QAbstractItemModel::flags(index).setFlag(Qt::ItemIsUserCheckable, index.column() == file_name);
    }

    [[nodiscard]] QVariant headerData(int section, Qt::Orientation /*orientation*/, int role) const override {
        return role == Qt::DisplayRole         ? headings[section].title
               : role == Qt::TextAlignmentRole ? alignment_of(headings[section])
                                               : QVariant();
    }

    [[nodiscard]] QVariant data(QModelIndex const& index, int role) const override {
        auto const& item = node(index);
        if (role == Qt::DisplayRole) {
            return text_of(item, index.column());
        }
        if (role == Qt::TextAlignmentRole) {
            return alignment_of(headings[index.column()]);
        }
        if (role == Qt::ForegroundRole) {
            return colour(item.sum.wanted > 0 ? Tone::text : Tone::muted);
        }
        if (index.column() != file_name) {
            return {};
        }
        if (role == Qt::CheckStateRole) {
            return item.sum.wanted == 0                ? Qt::Unchecked
                   : item.sum.wanted == item.sum.files ? Qt::Checked
                                                       : Qt::PartiallyChecked;
        }
        return role == Qt::DecorationRole ? icon(item.file ? Glyph::file : Glyph::folder, Tone::muted)
               : role == Qt::ToolTipRole  ? plain_tip(one_line(item.name))
                                          : QVariant();
    }

    bool setData(QModelIndex const& index, QVariant const& value, int role) override {
        if (role == Qt::CheckStateRole) {
            set_wanted({index}, value.toInt() != Qt::Unchecked);
        }
        return role == Qt::CheckStateRole;
    }

private:
    struct Sum {
        qint64 size = 0;
        qint64 done = 0;
        int files = 0;
        int wanted = 0;
        int lowest = 1;
        int highest = -1;
    };

    /// A node comes after its parent. The first is the root.
    struct Node {
        QString name;
        quintptr parent = 0;
        int row = 0;
        std::optional<int> file;
        std::vector<quintptr> children;
        Sum sum;
    };

    [[nodiscard]] Node const& node(QModelIndex const& index) const { return nodes_[index.internalId()]; }

    static QString text_of(Node const& item, int column) {
        auto const& sum = item.sum;
        switch (column) {
        case file_name:
            return one_line(item.name);
        case file_size:
            return size_text(sum.size);
        case file_progress:
            return percent_text(sum.size > 0 ? static_cast<double>(sum.done) / static_cast<double>(sum.size) : 1);
        default:
            return sum.wanted == 0             ? FileTree::tr("Skipped")
                   : sum.lowest == sum.highest ? priority_text(sum.lowest)
                                               : FileTree::tr("Mixed");
        }
    }

    quintptr add_node(quintptr parent, QString const& name, std::optional<int> file) {
        nodes_.push_back({name, parent, static_cast<int>(nodes_[parent].children.size()), file});
        return nodes_[parent].children.emplace_back(nodes_.size() - 1);
    }

    void grow_tree() {
        nodes_.assign(1, {});
        QHash<std::pair<quintptr, QString>, quintptr> folders;
        for (int index = 0; auto const& file : files_) {
            auto parts = file.path.split('/');
            auto const name = parts.takeLast();
            quintptr parent = 0;
            for (auto const& part : parts) {
                auto& folder = folders[{parent, part}];
                parent = folder = folder != 0 ? folder : add_node(parent, part, std::nullopt);
            }
            add_node(parent, name, index++);
        }
    }

    void add_up() {
        for (auto& item : nodes_) {
            auto const* const file = item.file ? &files_[*item.file] : nullptr;
            item.sum = file != nullptr
                           ? Sum{file->size, file->done, 1, file->wanted ? 1 : 0, file->priority, file->priority}
                           : Sum();
        }
        for (auto at = nodes_.size() - 1; at > 0; --at) {
            auto const& part = nodes_[at].sum;
            auto& sum = nodes_[nodes_[at].parent].sum;
            sum = {sum.size + part.size,
                   sum.done + part.done,
                   sum.files + part.files,
                   sum.wanted + part.wanted,
                   std::min(sum.lowest, part.lowest),
                   std::max(sum.highest, part.highest)};
        }
        if (auto const rows = rowCount({}); rows > 0) {
            // A change that spans cells repaints all that a view shows.
            Q_EMIT dataChanged(index(0, 0, {}), index(rows - 1, file_priority, {}));
        }
    }

    void change(QModelIndexList const& roots, FileChoiceKind kind, std::function<void(File&)> const& edit) {
        std::vector<bool> chosen(nodes_.size());
        for (auto const& root : roots) {
            chosen[root.internalId()] = true;
        }
        api::FileChoices choices;
        for (std::size_t at = 1; at < nodes_.size(); ++at) {
            chosen[at] = chosen[at] || chosen[nodes_[at].parent];
            if (chosen[at] && nodes_[at].file) {
                edit(files_[*nodes_[at].file]);
                add_to_choice(choices, kind, *nodes_[at].file);
            }
        }
        add_up();
        if (choices.*kind) {
            changed_(choices);
        }
    }

    FileTree::Listener changed_;
    std::vector<File> files_;
    std::vector<Node> nodes_{1};
};

std::vector<File> read_files(api::Inspection const& torrent) {
    std::vector<File> files;
    files.reserve(torrent.files.size());
    for (auto const& file : torrent.files) {
        files.push_back({QString::fromStdString(file.path), file.size});
    }
    return files;
}

std::vector<File> read_files(api::TorrentFields const& torrent) {
    std::vector<File> files;
    for (auto const& file : torrent.files) {
        auto const stats =
            files.size() < torrent.file_stats.size() ? torrent.file_stats[files.size()] : api::FileStats();
        files.push_back({QString::fromStdString(file.name), file.length, stats.bytes_completed, stats.wanted,
                         static_cast<int>(stats.priority)});
    }
    return files;
}

FileTree::FileTree(bool with_progress, Listener changed) : model_(new FileModel(this, std::move(changed))) {
    setAccessibleName(tr("Files"));
    setModel(model_);
    auto* const columns = new Columns(*this, model_->headings);
    columns->set_wish(file_progress, with_progress ? Columns::Wish::shown : Columns::Wish::hidden);
    connect(this, &QTreeView::clicked, this, [this](QModelIndex const& index) {
        if (index.column() == file_priority) {
            pop_up_menu(viewport()->mapToGlobal(visualRect(index).bottomLeft()));
        }
    });
}

void FileTree::show_files(std::vector<File> files) {
    if (model_->replace(std::move(files))) {
        setRootIsDecorated(model_->files().size() > 1);
        expand(model_->index(0, 0, {}));
    }
}

std::vector<File> const& FileTree::files() const {
    return model_->files();
}

api::FileChoices FileTree::choices() const {
    api::FileChoices all;
    for (int index = 0; auto const& file : files()) {
        add_to_choice(all, wanted_choice(file.wanted), index);
        add_to_choice(all, priority_choice(file.priority), index++);
    }
    return all;
}

std::optional<FileEntry> FileTree::chosen() const {
    auto const ranges = selectionModel()->selection();
    bool const is_one = ranges.size() == 1 && ranges.front().height() == 1;
    return is_one ? std::optional(model_->entry(ranges.front().topLeft())) : std::nullopt;
}

void FileTree::paintEvent(QPaintEvent* event) {
    QTreeView::paintEvent(event);
    draw_placeholder(*this, tr("The list of files has not arrived yet."));
}

void FileTree::contextMenuEvent(QContextMenuEvent* event) {
    pop_up_menu(event->globalPos());
}

void FileTree::keyPressEvent(QKeyEvent* event) {
    if (event->key() == Qt::Key_Space && currentIndex().isValid()) {
        auto const current = currentIndex().siblingAtColumn(file_name);
        model_->set_wanted(selectedIndexes() << current, current.data(Qt::CheckStateRole) != Qt::Checked);
    } else {
        QTreeView::keyPressEvent(event);
    }
}

void FileTree::pop_up_menu(QPoint const& at) {
    if (!selectionModel()->hasSelection()) {
        return;
    }
    auto* const menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addActions(actions());
    menu->addSeparator();
    menu->addAction(tr("&Download"), this, [this] { model_->set_wanted(selectedIndexes(), true); });
    menu->addAction(tr("&Skip"), this, [this] { model_->set_wanted(selectedIndexes(), false); });
    menu->addSeparator();
    menu->addAction(tr("&High priority"), this, [this] { model_->set_priority(selectedIndexes(), 1); });
    menu->addAction(tr("&Normal priority"), this, [this] { model_->set_priority(selectedIndexes(), 0); });
    menu->addAction(tr("&Low priority"), this, [this] { model_->set_priority(selectedIndexes(), -1); });
    menu->popup(at);
}

} // namespace quid::gui
