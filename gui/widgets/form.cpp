#include "quid/gui/widgets/form.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QPushButton>
#include <QTimeEdit>

#include <QPlainTextEdit>
#include <set>

namespace quid::gui {
namespace {

QString without_mnemonic(QString caption) {
    return caption.remove('&');
}

QCheckBox* gate(QString const& caption, bool open, std::initializer_list<QWidget*> fields) {
    auto* const box = new QCheckBox(caption);
    box->setChecked(open);
    for (auto* const field : fields) {
        box->setMinimumHeight(field->sizeHint().height());
        field->setEnabled(open);
        QObject::connect(box, &QCheckBox::toggled, field, &QWidget::setEnabled);
    }
    return box;
}

QComboBox* option_list(Form::Options const& options, int chosen) {
    auto* const list = new QComboBox;
    for (auto const& [text, value] : options) {
        list->addItem(text, value);
        if (value == chosen) {
            list->setCurrentIndex(list->count() - 1);
        }
    }
    return list;
}

} // namespace

Range price_range() {
    return {api::price_range.least, api::price_range.most, Words::tr("credits per GiB")};
}

Range credits_range() {
    return {0, 1e12, Words::tr("credits")};
}

Range speed_range() {
    return {1, api::speed_range.most, Words::tr("kB/s")};
}

Range minutes_range() {
    return {1, 1e6, Words::tr("minutes")};
}

Range ratio_range() {
    return {api::ratio_range.least, api::ratio_range.most, {}, 2};
}

Range range_of(decltype(api::Setting::member) setting, QString const& unit) {
    auto const& rule = api::setting_of(setting);
    return {static_cast<double>(rule.least), static_cast<double>(rule.most), unit};
}

QDoubleSpinBox* number_box(QString const& name, Range const& range, double value) {
    auto* const box = new QDoubleSpinBox;
    box->setAccessibleName(name);
    box->setButtonSymbols(QAbstractSpinBox::NoButtons);
    box->setDecimals(range.decimals);
    box->setCorrectionMode(QAbstractSpinBox::CorrectToNearestValue);
    box->setRange(range.least, range.most);
    box->setSuffix(range.unit.isEmpty() ? QString() : ' ' + range.unit);
    box->setValue(value);
    box->setFixedWidth(letters(27));
    return box;
}

QFormLayout* form_layout() {
    auto* const form = new QFormLayout;
    form->setHorizontalSpacing(16);
    form->setVerticalSpacing(8);
    form->setFieldGrowthPolicy(QFormLayout::ExpandingFieldsGrow);
    return form;
}

void add_field(QFormLayout* form, QString const& caption, QWidget* field, QLayout* around) {
    auto* const title = label(caption);
    title->setMinimumHeight(title->fontMetrics().height() + 13);
    title->setBuddy(field);
    field->setAccessibleName(without_mnemonic(caption));
    around != nullptr ? form->addRow(title, around) : form->addRow(title, field);
}

QWidget* Form::begin_page() {
    page_ = form_layout();
    auto* const contents = panel(column({page_, stretch}));
    contents->layout()->setContentsMargins(4, 14, 4, 0);
    return contents;
}

QWidget* Form::begin_dialog(QString const& title) {
    page_ = form_layout();
    return panel(column({heading(title, 1.15), page_, stretch}, 12));
}

void Form::section(QString const& title) {
    auto* const text = heading(title);
    text->setContentsMargins(0, page_->rowCount() > 0 ? 10 : 0, 0, 0);
    page_->addRow(text);
}

void Form::hint(QString const& text) {
    page_->addRow(paragraph(text, Tone::muted));
}

void Form::add(QWidget* widget) {
    page_->addRow(widget);
}

QLineEdit* Form::fact(QString const& caption) {
    auto* const field = new QLineEdit;
    field->setReadOnly(true);
    add_field(page_, caption, field,
              row({{field, 1}, copy_button(Words::tr("Copy"), [field] { return field->text(); })}));
    return field;
}

template <class Read, class Change>
void Form::bind(Read const& read, Change const& change) {
    commits_.emplace_back([read, change, first = read()] {
        if (auto const chosen = read(); chosen != first) {
            change(chosen);
        }
    });
}

template <class T>
void Form::bind_limit(QDoubleSpinBox* box, Editable<double> const& item, std::function<T()> const& read_switch,
                      Editable<T> const& its_switch) {
    bind([box, read_switch] { return std::pair(box->value(), read_switch()); },
         [item, its_switch](std::pair<double, T> const& chosen) {
             item.change(chosen.first);
             its_switch.change(chosen.second);
         });
}

QWidget* Form::flag(Editable<bool> const& item, QString const& caption) {
    auto* const box = gate(caption, item.value, {});
    page_->addRow(box);
    bind([box] { return box->isChecked(); }, item.change);
    return box;
}

void Form::number(Editable<double> const& item, QString const& caption, Range const& range) {
    auto* const box = number_box(caption, range, item.value);
    add_field(page_, caption, box);
    bind([box] { return box->value(); }, item.change);
}

void Form::switched_number(Editable<double> const& item, Editable<bool> const& its_switch, QString const& caption,
                           Range const& range) {
    auto* const box = number_box(caption, range, item.value);
    auto* const on = gate(caption, its_switch.value, {box});
    page_->addRow(on, box);
    bind_limit<bool>(box, item, [on] { return on->isChecked(); }, its_switch);
}

void Form::optional_number(Editable<OptionalNumber> const& item, QString const& caption, Range const& range,
                           std::int64_t suggestion) {
    auto* const box = number_box(caption, range, static_cast<double>(item.value.value_or(suggestion)));
    auto* const on = gate(caption, item.value.has_value(), {box});
    page_->addRow(on, box);
    bind([box, on] { return on->isChecked() ? OptionalNumber(qRound64(box->value())) : std::nullopt; }, item.change);
}

void Form::seeding_limit(Editable<double> const& item, Editable<api::SeedLimitMode> const& its_mode,
                         QString const& caption, Range const& range) {
    using enum api::SeedLimitMode;
    auto* const box = number_box(caption, range, item.value);
    auto* const list = option_list({{Words::tr("As in the settings"), static_cast<int>(as_settings)},
                                    {Words::tr("At"), static_cast<int>(own)},
                                    {Words::tr("Never"), static_cast<int>(unlimited)}},
                                   static_cast<int>(its_mode.value));
    auto const mode = [list] { return api::SeedLimitMode{list->currentData().toInt()}; };
    box->setFixedWidth(box->width() * 2 / 3);
    box->setEnabled(mode() == own);
    QObject::connect(list, &QComboBox::currentIndexChanged, box, [box, mode] { box->setEnabled(mode() == own); });
    add_field(page_, caption, list, row({list, box, stretch}));
    bind_limit<api::SeedLimitMode>(box, item, mode, its_mode);
}

QLineEdit* Form::bound_line(Editable<std::string> const& item, QString const& caption, QString const& placeholder) {
    auto* const field = line_edit(caption, placeholder);
    field->setText(QString::fromStdString(item.value));
    field->setCursorPosition(0);
    bind([field] { return field->text().trimmed().toStdString(); }, item.change);
    return field;
}

QLineEdit* Form::text(Editable<std::string> const& item, QString const& caption, QString const& placeholder) {
    auto* const field = bound_line(item, caption, placeholder);
    add_field(page_, caption, field);
    return field;
}

QLineEdit* Form::folder(DaemonMirror const& daemon, Editable<std::string> const& item, QString const& caption,
                        QString const& placeholder) {
    auto* const field = bound_line(item, caption, placeholder);
    add_field(page_, caption, field, folder_row(daemon, field));
    return field;
}

void Form::lines(Editable<std::string> const& item, QString const& caption, QString const& placeholder) {
    auto* const field = new QPlainTextEdit(QString::fromStdString(item.value));
    field->setPlaceholderText(placeholder);
    field->setTabChangesFocus(true);
    field->setFixedHeight(field->fontMetrics().height() * 3 + 20);
    add_field(page_, caption, field);
    bind([field] { return field->toPlainText().trimmed().toStdString(); }, item.change);
}

void Form::choice(Editable<int> const& item, QString const& caption, Options const& options) {
    auto* const list = option_list(options, item.value);
    add_field(page_, caption, list);
    bind([list] { return list->currentData().toInt(); }, item.change);
}

void Form::period(Editable<int> const& item, QString const& caption, std::chrono::seconds unit) {
    std::set<int> lengths{item.value};
    for (int const hours : {1, 24, 3 * 24, 7 * 24, 14 * 24, 30 * 24, 90 * 24}) {
        lengths.insert(static_cast<int>(std::chrono::hours(hours) / unit));
    }
    Options options;
    for (int const length : lengths) {
        options.append({period_text(length * unit.count()), length});
    }
    choice(item, caption, options);
}

void Form::hours(Editable<int> const& begin, Editable<int> const& end, Editable<bool> const& its_switch,
                 QString const& caption) {
    static constexpr int minute = 60'000;
    auto const clock = [&](Editable<int> const& item, QString const& name) {
        auto* const field = new QTimeEdit(QTime::fromMSecsSinceStartOfDay(item.value * minute));
        field->setAccessibleName(name);
        field->setButtonSymbols(QAbstractSpinBox::NoButtons);
        field->setDisplayFormat("HH:mm");
        bind([field] { return field->time().msecsSinceStartOfDay() / minute; }, item.change);
        return field;
    };
    auto* const from = clock(begin, Words::tr("From"));
    auto* const to = clock(end, Words::tr("Until"));
    auto* const on = gate(caption, its_switch.value, {from, to});
    page_->addRow(on, row({from, label("–"), to, stretch}));
    bind([on] { return on->isChecked(); }, its_switch.change);
}

void Form::commit() const {
    for (auto const& commit_one : commits_) {
        commit_one();
    }
}

} // namespace quid::gui
