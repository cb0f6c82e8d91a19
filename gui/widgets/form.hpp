// Editors for a JSON object of settings.
#pragma once

#include "quid/gui/widgets/dialog.hpp"

class QDoubleSpinBox;
class QFormLayout;

namespace quid::gui {

struct Range {
    double least;
    double most;
    QString unit;
    int decimals = 0;
};

[[nodiscard]] Range price_range();
[[nodiscard]] Range credits_range();
[[nodiscard]] Range speed_range();
[[nodiscard]] Range minutes_range();
[[nodiscard]] Range ratio_range();
/// Holds amounts that an int cannot.
[[nodiscard]] QDoubleSpinBox* number_box(QString const& name, Range const& range, double value);
[[nodiscard]] QFormLayout* form_layout();
/// Adds a captioned row, and gives `field` the caption as its accessible name.
void add_field(QFormLayout* form, QString const& caption, QWidget* field, QLayout* around = nullptr);

/// Each method adds a row for a key to the page last begun.
class Form {
public:
    using Options = QList<std::pair<QString, QJsonValue>>;

    /// With a `page`, it goes on in that of another form.
    explicit Form(QJsonObject values, QFormLayout* page = nullptr) : values_(std::move(values)), page_(page) {}

    [[nodiscard]] QWidget* begin_page();
    void section(QString const& title);
    void hint(QString const& text);

    QWidget* flag(QString const& key, QString const& caption);
    void number(QString const& key, QString const& caption, Range const& range);
    /// With a check box, which is the setting `switch_key`.
    void switched_number(QString const& key, QString const& switch_key, QString const& caption, Range const& range);
    /// With a check box. Without its tick the setting is null.
    void optional_number(QString const& key, QString const& caption, Range const& range, double suggestion);
    /// With a list that chooses, as `mode_key`, between the daemon's limit, this one and none.
    void seeding_limit(QString const& key, QString const& mode_key, QString const& caption, Range const& range);
    void text(QString const& key, QString const& caption, QString const& placeholder);
    void folder(Session const& session, QString const& key, QString const& caption, QString const& placeholder = {});
    void choice(QString const& key, QString const& caption, Options const& options);
    /// Two settings in minutes after midnight, and a check box.
    void hours(QString const& from_key, QString const& to_key, QString const& switch_key, QString const& caption);
    /// For a row made elsewhere.
    void bind(QString const& key, std::function<QJsonValue()> read);
    [[nodiscard]] QFormLayout* page() const { return page_; }

    /// Only what the user changed, so that nobody else's change is undone.
    [[nodiscard]] QJsonObject changes() const;

private:
    struct Binding {
        QString key;
        std::function<QJsonValue()> read;
        QJsonValue first;
    };

    QJsonObject const values_;
    QFormLayout* page_;
    std::vector<Binding> bindings_;
};

} // namespace quid::gui
