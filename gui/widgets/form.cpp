#include "quid/gui/widgets/form.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QTimeEdit>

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

QComboBox* option_list(Form::Options const& options, QJsonValue const& chosen) {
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
    return {1, 1e9, Words::tr("credits per GiB")};
}

Range credits_range() {
    return {0, 1e12, Words::tr("credits")};
}

Range speed_range() {
    return {1, 2e6, Words::tr("kB/s")};
}

Range minutes_range() {
    return {1, 1e6, Words::tr("minutes")};
}

Range ratio_range() {
    return {0, 1e6, {}, 2};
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

void Form::section(QString const& title) {
    auto* const text = heading(title);
    text->setContentsMargins(0, page_->rowCount() > 0 ? 10 : 0, 0, 0);
    page_->addRow(text);
}

void Form::hint(QString const& text) {
    page_->addRow(paragraph(text, Tone::muted));
}

QWidget* Form::flag(QString const& key, QString const& caption) {
    auto* const box = gate(caption, values_[key].toBool(), {});
    page_->addRow(box);
    bind(key, [box] { return box->isChecked(); });
    return box;
}

void Form::number(QString const& key, QString const& caption, Range const& range) {
    auto* const box = number_box(caption, range, values_[key].toDouble());
    add_field(page_, caption, box);
    bind(key, [box] { return box->value(); });
}

void Form::switched_number(QString const& key, QString const& switch_key, QString const& caption, Range const& range) {
    auto* const box = number_box(caption, range, values_[key].toDouble());
    auto* const on = gate(caption, values_[switch_key].toBool(), {box});
    page_->addRow(on, box);
    bind(key, [box] { return box->value(); });
    bind(switch_key, [on] { return on->isChecked(); });
}

void Form::optional_number(QString const& key, QString const& caption, Range const& range, double suggestion) {
    auto* const box = number_box(caption, range, values_[key].toDouble(suggestion));
    auto* const on = gate(caption, values_[key].isDouble(), {box});
    page_->addRow(on, box);
    bind(key, [box, on] { return on->isChecked() ? QJsonValue(box->value()) : QJsonValue(); });
}

void Form::seeding_limit(QString const& key, QString const& mode_key, QString const& caption, Range const& range) {
    constexpr int own = 1;
    auto* const box = number_box(caption, range, values_[key].toDouble());
    auto* const mode = option_list(
        {{Words::tr("As in the settings"), 0}, {Words::tr("At"), own}, {Words::tr("Never"), 2}}, values_[mode_key]);
    box->setFixedWidth(box->width() * 2 / 3);
    box->setEnabled(mode->currentIndex() == own);
    QObject::connect(mode, &QComboBox::currentIndexChanged, box, [box](int index) { box->setEnabled(index == own); });
    add_field(page_, caption, mode, row({mode, box, stretch}));
    bind(key, [box] { return box->value(); });
    bind(mode_key, [mode] { return mode->currentIndex(); });
}

void Form::text(QString const& key, QString const& caption, QString const& placeholder) {
    auto* const field = line_edit(caption, placeholder);
    field->setText(values_[key].toString());
    add_field(page_, caption, field);
    bind(key, [field] { return field->text().trimmed(); });
}

void Form::folder(Session const& session, QString const& key, QString const& caption, QString const& placeholder) {
    auto* const field = line_edit(caption, placeholder);
    field->setText(values_[key].toString());
    add_field(page_, caption, field, folder_row(session, field));
    bind(key, [field] { return field->text().trimmed(); });
}

void Form::choice(QString const& key, QString const& caption, Options const& options) {
    auto* const list = option_list(options, values_[key]);
    add_field(page_, caption, list);
    bind(key, [list] { return list->currentData().toJsonValue(); });
}

void Form::hours(QString const& from_key, QString const& to_key, QString const& switch_key, QString const& caption) {
    static constexpr int minute = 60'000;
    auto const clock = [&](QString const& key, QString const& name) {
        auto* const field = new QTimeEdit(QTime::fromMSecsSinceStartOfDay(values_[key].toInt() * minute));
        field->setAccessibleName(name);
        field->setButtonSymbols(QAbstractSpinBox::NoButtons);
        field->setDisplayFormat("HH:mm");
        bind(key, [field] { return field->time().msecsSinceStartOfDay() / minute; });
        return field;
    };
    auto* const from = clock(from_key, Words::tr("From"));
    auto* const to = clock(to_key, Words::tr("Until"));
    auto* const on = gate(caption, values_[switch_key].toBool(), {from, to});
    page_->addRow(on, row({from, label("–"), to, stretch}));
    bind(switch_key, [on] { return on->isChecked(); });
}

void Form::bind(QString const& key, std::function<QJsonValue()> read) {
    auto first = read();
    bindings_.push_back({key, std::move(read), std::move(first)});
}

QJsonObject Form::changes() const {
    QJsonObject changed;
    for (auto const& binding : bindings_) {
        if (auto const value = binding.read(); value != binding.first) {
            changed[binding.key] = value;
        }
    }
    return changed;
}

} // namespace quid::gui
