#include "quid/daemon/rpc/schema/books.hpp"
#include "quid/gui/bank/bank_tabs.hpp"
#include "quid/gui/widgets/form.hpp"

#include <QPushButton>

namespace quid::gui {
namespace {

/// As `quid bank member-invites` prints it.
struct InvitingTerms {
    bool is_allowed = false;
    std::int64_t least = 0;
    std::int64_t fee = 0;

    static constexpr void keys(auto& key) {
        key("allowed", &InvitingTerms::is_allowed);
        key("least", &InvitingTerms::least);
        key("fee", &InvitingTerms::fee);
    }
};

/// One rule as it stands. It cannot be changed before it is known.
class RuleCard : public QWidget {
public:
    RuleCard(Glyph glyph, QString const& title, QString const& purpose, QString const& action_text,
             std::function<void()> const& change)
        : change_(button(action_text, change)) {
        change_->setEnabled(false);
        change_->setMinimumWidth(letters(28));
        setLayout(column({card(row({column({new Picture(icon(glyph, Tone::accent), 28), stretch}),
                                    {column({heading(title, 1.15), state_, paragraph(purpose, Tone::muted)}, 4), 1},
                                    column({change_, stretch})},
                                   16),
                               16)}));
    }

    void say(QString const& state) {
        state_->setText(state);
        change_->setEnabled(true);
    }

private:
    QPushButton* change_;
    QLabel* state_ = paragraph("…");
};

class RulesTab : public BankTab {
    Q_DECLARE_TR_FUNCTIONS(RulesTab)

public:
    explicit RulesTab(Office& office) : BankTab(office) {
        setLayout(column({allowance_card_, price_card_, inviting_card_, stretch}, 12));
        layout()->setContentsMargins(0, 12, 0, 0);
    }

private:
    void load() override {
        read<api::Allowance>({"allowance"}, [this](api::Allowance const& allowance) {
            allowance_ = allowance;
            allowance_card_->say(allowance.on ? allowance_text(allowance) : tr("There is no allowance."));
        });
        read<api::Economy>({"economy", "--last=1"}, [this](api::Economy const& economy) {
            standard_price_ = economy.standard_price;
            price_card_->say(sentence(price_text(standard_price_)));
        });
        read<InvitingTerms>({"member-invites"}, [this](InvitingTerms const& terms) {
            inviting_ = terms;
            inviting_card_->say(terms.is_allowed ? tr("A member pays at least %1, of which the community keeps %2.")
                                                       .arg(credits_text(terms.least), number_text(terms.fee))
                                                 : tr("Only you can invite."));
        });
    }

    static QString allowance_text(api::Allowance const& allowance) {
        auto const whom = allowance.seen_within
                              ? tr("Each member who was seen within %1").arg(period_text(*allowance.seen_within))
                              : tr("Each member");
        auto const rule =
            tr("%1 gets %2 once in %3.").arg(whom, credits_text(allowance.credit), period_text(allowance.every));
        return allowance.next ? tr("%1 The next is due on %2.").arg(rule, date_text(*allowance.next)) : rule;
    }

    /// `fill` adds the rows that edit a copy of `rule`, and `command` makes that copy the bank's.
    template <class Rule>
    void edit(QString const& title, Rule const& rule, std::function<void(Form&, Rule&)> const& fill,
              std::function<QStringList(Rule const&)> const& command, Office::Output const& done = {}) {
        auto const draft = std::make_shared<Rule>(rule);
        auto const form = std::make_shared<Form>();
        auto* const dialog = new Dialog(window(), title);
        auto* const page = form->begin_dialog(title);
        fill(*form, *draft);
        dialog->arrange(column({page}), tr("Save"), [=, this] {
            *draft = rule;
            form->commit();
            office().submit(*dialog, command(*draft), done);
        });
        dialog->open();
    }

    void edit_allowance() {
        constexpr std::int64_t day = 86'400;
        struct Draft {
            bool is_on;
            std::int64_t credit;
            std::int64_t every;
            bool needs_visit;
            std::int64_t seen_within;
        };
        auto const& now = allowance_;
        edit<Draft>(
            tr("Allowance"),
            now.on ? Draft{true, now.credit, now.every, now.seen_within.has_value(), now.seen_within.value_or(30 * day)}
                   : Draft{true, standard_price_, 7 * day, true, 30 * day},
            [](Form& form, Draft& draft) {
                form.flag(editable(draft.is_on), tr("&Pay an allowance"));
                form.number(editable(draft.credit), tr("&Amount"), {1, credits_range().most, tr("credits")});
                form.period(editable(draft.every), tr("&Once in"), std::chrono::seconds(1));
                form.flag(editable(draft.needs_visit), tr("Only to members who were &seen lately"));
                form.period(editable(draft.seen_within), tr("Seen &within"), std::chrono::seconds(1));
                form.hint(tr("The bank's server pays it while it runs. Each payment is new credit."));
            },
            [](Draft const& draft) {
                QStringList words{"allowance", option("--credit", draft.credit),
                                  option("--every", std::chrono::seconds(draft.every))};
                if (draft.needs_visit) {
                    words << option("--seen-within", std::chrono::seconds(draft.seen_within));
                }
                return draft.is_on ? words : QStringList{"allowance", "off"};
            });
    }

    void edit_price() {
        struct Draft {
            std::int64_t price;
            std::string root_key;
        };
        edit<Draft>(
            tr("Standard price"), {standard_price_},
            [](Form& form, Draft& draft) {
                form.number(editable(draft.price), tr("&Price"), price_range());
                form.text(editable(draft.root_key), tr("&Root key"),
                          tr("The path of its file, if you keep it offline"));
                form.hint(tr("Members are told, and the prices in the catalogue move with it. Prices that a member "
                             "has typed stay as they are."));
            },
            [](Draft const& draft) {
                QStringList words{"amend", option("--standard-price", draft.price)};
                if (!draft.root_key.empty()) {
                    words << option("--root-key", QString::fromStdString(draft.root_key));
                }
                return words;
            },
            [this](std::string const& /*output*/) { Q_EMIT office().announced(tr("The standard price is changed.")); });
    }

    void edit_inviting() {
        edit<InvitingTerms>(
            tr("Invites by members"), {true, std::max<std::int64_t>(inviting_.least, 1), inviting_.fee},
            [](Form& form, InvitingTerms& draft) {
                form.flag(editable(draft.is_allowed), tr("&Members may pay for a friend's invite"));
                form.number(editable(draft.least), tr("They pay at &least"), {1, credits_range().most, tr("credits")});
                form.number(editable(draft.fee), tr("The community &keeps"), credits_range());
                form.hint(tr("The rest is the newcomer's first credit. You are not told who paid."));
            },
            [](InvitingTerms const& draft) {
                return draft.is_allowed ? QStringList{"member-invites", "on", option("--least", draft.least),
                                                      option("--fee", draft.fee)}
                                        : QStringList{"member-invites", "off"};
            });
    }

    api::Allowance allowance_;
    std::int64_t standard_price_ = 0;
    InvitingTerms inviting_;
    RuleCard* allowance_card_ =
        new RuleCard(Glyph::clock, tr("Allowance"),
                     tr("Credit gathers with those who seed most. A regular grant keeps the others buying."),
                     tr("Change the allowance…"), [this] { edit_allowance(); });
    RuleCard* price_card_ = new RuleCard(
        Glyph::label, tr("Standard price"),
        tr("What members ask and pay unless they choose otherwise. A lower one makes all credit go further."),
        tr("Change the price…"), [this] { edit_price(); });
    RuleCard* inviting_card_ =
        new RuleCard(Glyph::gift, tr("Invites by members"),
                     tr("A member can open a friend's account with a gift, which makes no new credit."),
                     tr("Change the terms…"), [this] { edit_inviting(); });
};

} // namespace

BankTab* rules_tab(Office& office) {
    return new RulesTab(office);
}

} // namespace quid::gui
