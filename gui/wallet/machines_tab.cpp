#include "quid/gui/wallet/machines_tab.hpp"

#include "quid/gui/widgets/dialog.hpp"
#include "quid/gui/widgets/folding_row.hpp"

#include <QPushButton>

namespace quid::gui {
namespace {

constexpr std::int64_t machine_with_phrase = 1;

QString machine_name(api::Machine const& machine) {
    return machine.name.empty() ? Words::tr("Machine %1").arg(machine.id) : one_line(machine.name);
}

Table::Row machine_row(api::Machine const& machine) {
    bool const is_awaited = machine.state == api::MachineState::awaited;
    auto const role = is_awaited                          ? Words::tr("Its link is not used yet")
                      : machine.id == machine_with_phrase ? Words::tr("Has the recovery phrase")
                                                          : Words::tr("Linked");
    auto const seen = machine.is_this     ? Words::tr("This machine")
                      : machine.last_seen ? date_text(*machine.last_seen)
                                          : QString();
    return {
        QString::number(machine.id),
        {{machine_name(machine), 0, is_awaited ? Tone::muted : Tone::text, is_awaited ? Glyph::clock : Glyph::machine},
         {role, 0, Tone::muted},
         {seen, 0, machine.is_this ? Tone::accent : Tone::muted},
         {is_awaited ? QString() : number_text(machine.coins)}}};
}

} // namespace

MachinesTab::MachinesTab(DaemonMirror& daemon)
    : daemon_(daemon),
      table_(
          new Table(tr("Machines"),
                    {{tr("Machine")}, {tr("Role"), 26}, {tr("Last seen"), 20, false, 1}, {tr("In coins"), 11, true}})),
      hint_(paragraph({}, Tone::muted)), link_(button(tr("Link a machine…"), [this] { link_machine(); })),
      remove_(button(tr("Remove…"), [this] { remove_machine(); })),
      question_(daemon, *this, [this](auto const& reply) { show_machines(reply); }) {
    table_->setSelectionMode(QAbstractItemView::SingleSelection);
    link_->setIcon(icon(Glyph::add));
    // Never by itself: a visit by name just after a gift would hint at who gave it.
    auto* const check = button(tr("Ask the bank"), [this] { question_.ask({.refresh = true}); }, Emphasis::link);
    check->setToolTip(tr("Find out what your other machines hold now"));
    setLayout(tools_above(column({folding_row({{hint_, 1}, row({check, link_, remove_, stretch})}, 8, 90)}), table_));
    connect(table_, &Table::itemSelectionChanged, this, &MachinesTab::offer_actions);
}

void MachinesTab::showEvent(QShowEvent* /*event*/) {
    offer_actions();
    question_.ask();
}

void MachinesTab::show_machines(Result<api::MachineList> const& reply) {
    if (!reply) {
        table_->set_placeholder(sentence(reply.error()));
        return;
    }
    machines_ = reply->machines;
    std::vector<Table::Row> rows;
    std::ranges::transform(machines_, std::back_inserter(rows), machine_row);
    table_->set_placeholder(tr("This machine has been removed from its account."));
    table_->show_rows(rows);
    offer_actions();
}

std::optional<api::Machine> MachinesTab::chosen() const {
    auto const found = std::ranges::find(machines_, table_->selected_keys().value(0).toLongLong(), &api::Machine::id);
    return found != machines_.end() && found->is_this == daemon_.wallet().linked ? std::optional(*found) : std::nullopt;
}

void MachinesTab::offer_actions() {
    auto const& wallet = daemon_.wallet();
    hint_->setText(wallet.linked ? tr("Machines are added on the one that has the recovery phrase.")
                                 : tr("Each of your machines can spend what the others earn."));
    link_->setVisible(!wallet.linked);
    link_->setEnabled(wallet.can_pay());
    remove_->setEnabled(chosen() && !wallet.removed);
}

void MachinesTab::link_machine() {
    confirm(
        window(), tr("Link a machine"),
        tr("The other machine shares your account, and can spend all its credit. Link only a machine that you "
           "trust. To help somebody else, send a gift."),
        tr("Make the link"),
        [this](Dialog& dialog) {
            dialog.submit(daemon_, api::LinkMachine(), [this](api::MachineLink const& made) {
                auto* const shown = show_secret_link(
                    window(), Glyph::machine, tr("The link for your other machine"),
                    tr("Paste it into Quid there, in place of an invite, or give it to “quid join”. It works once, "
                       "until %1. Keep it as secret as your recovery phrase.")
                        .arg(date_text(made.expires)),
                    made.link);
                connect(shown, &QDialog::finished, this, [this] { question_.ask({.refresh = true}); });
            });
        },
        Emphasis::primary);
}

void MachinesTab::remove_machine() {
    auto const machine = chosen();
    if (!machine) {
        return;
    }
    auto const consequence =
        machine->state == api::MachineState::awaited ? tr("Its link stops working.")
        : machine->is_this ? tr("This machine leaves the account, and can no longer buy or sell. The credit stays in "
                                "the account.")
                           : tr("“%1” leaves the account, and its coins go back to the bank, which holds them for some "
                                "hours. If somebody else has it now, replace your recovery phrase too.")
                                 .arg(excerpt(machine_name(*machine).toStdString(), 80));
    confirm(window(), tr("Remove the machine"), consequence, tr("Remove"), [this, id = machine->id](Dialog& dialog) {
        dialog.submit(daemon_, api::RemoveMachine{id}, [this](api::MachineList const&) { question_.ask(); });
    });
}

} // namespace quid::gui
