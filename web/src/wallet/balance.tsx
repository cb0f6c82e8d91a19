import type { Account } from "../api/community";
import { creditsText, dayText, numberText, sizeText } from "../look/words";
import { useAnswer } from "../state/asking";
import { Hint } from "../widgets/parts";

const heldAtBank = ({ held, account }: Account) => Math.min(held, Math.max(account, 0));
export const onHold = (account: Account) => heldAtBank(account) + account.promised;
export const readyToSpend = (account: Account) => account.account - heldAtBank(account) + account.coins;
export const maySpend = ({ closed, removed, locked, superseded }: Account) =>
  !closed && !removed && !locked && !superseded;

function worthText(account: Account) {
  if (account.closed) return "The account is closed";
  if (account.removed) return "This machine has left the account";
  return account.total > 0
    ? `Buys ${sizeText(account.worth_bytes)} at the standard price`
    : "Seed a paid torrent to earn some";
}

export function Balance({ account }: { account: Account }) {
  const parts = [
    maySpend(account)
      ? { look: "ready", title: "Ready to spend", note: "Yours to use now", amount: readyToSpend(account) }
      : {
          look: "missing",
          title: "Not usable here",
          note: "This wallet cannot pay now",
          amount: readyToSpend(account),
        },
    {
      look: "bought",
      title: "On hold",
      note: "Set aside for trades. What is not spent comes back",
      amount: onHold(account),
    },
    { look: "arriving", title: "Arriving", note: "Earned, and on its way to the bank", amount: account.undeposited },
  ];
  const elsewhere = {
    look: "missing",
    title: "On your other machines",
    note: "Not in the total. It comes when you need it",
    amount: account.elsewhere,
  };
  return (
    <section class="card stack balance" aria-label="Balance">
      <div>
        <strong>{creditsText(account.total)}</strong>
        <Hint>{worthText(account)}</Hint>
      </div>
      <div class="shares" aria-hidden="true">
        {parts.map(({ look, amount }) => amount > 0 && <span key={look} class={look} style={{ flexGrow: amount }} />)}
      </div>
      <ul class="legend stack">
        {(account.elsewhere > 0 ? [...parts, elsewhere] : parts).map(({ look, title, note, amount }) => (
          <li key={title} class={look}>
            <div>
              {title}
              <Hint>{note}</Hint>
            </div>
            <b>{numberText(amount)}</b>
          </li>
        ))}
      </ul>
    </section>
  );
}

export function Turnover() {
  const dayCount = 14;
  const offset = -new Date().getTimezoneOffset() * 60;
  const known = useAnswer("wallet-turnover", { utc_offset: offset }, 10).reply?.days;
  const days = Array.from({ length: dayCount }, (_, index) => {
    const time = Date.now() / 1000 - (dayCount - 1 - index) * 86_400;
    const day = new Date((time + offset) * 1000).toISOString().slice(0, 10);
    return { time, day, spent: 0, earned: 0, ...known?.find((each) => each.day === day) };
  });
  const highest = Math.max(1, ...days.flatMap(({ spent, earned }) => [spent, earned]));
  const sum = (key: "spent" | "earned") => creditsText(days.reduce((total, day) => total + day[key], 0));
  return (
    <section class="card stack turnover" aria-label="The last two weeks">
      <h2>The last two weeks</h2>
      <ul class="legend">
        <li class="arriving">Earned: {sum("earned")}</li>
        <li class="bought">Spent: {sum("spent")}</li>
      </ul>
      <div class="plot" aria-hidden="true">
        {days.map(({ time, day, spent, earned }) => (
          <div key={day} title={`${dayText(time)}: earned ${numberText(earned)}, spent ${numberText(spent)}`}>
            <span class="arriving" style={{ height: `${(earned / highest) * 100}%` }} />
            <span class="bought" style={{ height: `${(spent / highest) * 100}%` }} />
          </div>
        ))}
      </div>
      <div class="row spread hint">
        <span>{dayText(days[0]?.time ?? 0)}</span>
        <span>Today</span>
      </div>
    </section>
  );
}
