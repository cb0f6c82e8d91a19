// Editors for settings.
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
/// What the daemon takes for one of its settings.
[[nodiscard]] Range range_of(decltype(api::Setting::member) setting, QString const& unit = {});
/// Holds amounts that an int cannot.
[[nodiscard]] QDoubleSpinBox* number_box(QString const& name, Range const& range, double value);
[[nodiscard]] QFormLayout* form_layout();
/// Adds a captioned row, and gives `field` the caption as its accessible name.
void add_field(QFormLayout* form, QString const& caption, QWidget* field, QLayout* around = nullptr);

/// A value that a form shows, and what takes the user's new one.
template <class T>
struct Editable {
    T value;
    std::function<void(T const&)> change;

    Editable(T shown, std::function<void(T const&)> changed) : value(std::move(shown)), change(std::move(changed)) {}

    /// Number boxes hold a double, and lists an int.
    template <class Other>
    Editable(Editable<Other> const& other)
        : value(static_cast<T>(other.value)),
          change([inner = other.change](T const& chosen) { inner(static_cast<Other>(chosen)); }) {}
};

/// `value` must outlive the form.
template <class T>
[[nodiscard]] Editable<T> editable(T& value) {
    return {value, [&value](T const& chosen) { value = chosen; }};
}

/// Each method adds a row to the page last begun.
class Form {
public:
    using Options = QList<std::pair<QString, int>>;
    using OptionalNumber = std::optional<std::int64_t>;

    [[nodiscard]] QWidget* begin_page();
    /// A page that is all of a dialog's body.
    [[nodiscard]] QWidget* begin_dialog(QString const& title);
    void section(QString const& title);
    void hint(QString const& text);
    void add(QWidget* widget);
    /// A line to read and copy.
    [[nodiscard]] QLineEdit* fact(QString const& caption);

    QWidget* flag(Editable<bool> const& item, QString const& caption);
    void number(Editable<double> const& item, QString const& caption, Range const& range);
    /// With a check box. A change to either hands over both, since a limit alone would switch itself on.
    void switched_number(Editable<double> const& item, Editable<bool> const& its_switch, QString const& caption,
                         Range const& range);
    /// With a check box. Without its tick there is no number.
    void optional_number(Editable<OptionalNumber> const& item, QString const& caption, Range const& range,
                         std::int64_t suggestion);
    /// With a list that chooses between the daemon's limit, this one and none. Both are handed over together too.
    void seeding_limit(Editable<double> const& item, Editable<api::SeedLimitMode> const& its_mode,
                       QString const& caption, Range const& range);
    QLineEdit* text(Editable<std::string> const& item, QString const& caption, QString const& placeholder);
    QLineEdit* folder(DaemonMirror const& daemon, Editable<std::string> const& item, QString const& caption,
                      QString const& placeholder = {});
    void lines(Editable<std::string> const& item, QString const& caption, QString const& placeholder);
    void choice(Editable<int> const& item, QString const& caption, Options const& options);
    /// A length of time, from a list of the usual ones. `item` counts in `unit`.
    void period(Editable<int> const& item, QString const& caption, std::chrono::seconds unit);
    /// Two times in minutes after midnight, and a check box.
    void hours(Editable<int> const& begin, Editable<int> const& end, Editable<bool> const& its_switch,
               QString const& caption);

    /// Hands over only what the user changed, so that nobody else's change is undone.
    void commit() const;

private:
    /// `change` gets what `read` returns, if that is no longer what it returns now.
    template <class Read, class Change>
    void bind(Read const& read, Change const& change);
    template <class T>
    void bind_limit(QDoubleSpinBox* box, Editable<double> const& item, std::function<T()> const& read_switch,
                    Editable<T> const& its_switch);
    QLineEdit* bound_line(Editable<std::string> const& item, QString const& caption, QString const& placeholder);

    QFormLayout* page_ = nullptr;
    std::vector<std::function<void()>> commits_;
};

} // namespace quid::gui
