import { review } from "../adding/intake";
import { change } from "../api/client";
import type { Entry } from "../api/community";
import { countText, creditsText, dayText, plain, priceText, sizeText } from "../look/words";
import { useMirror } from "../state/mirror";
import { go } from "../state/route";
import { openDialog } from "../widgets/dialog";
import { TextDialog } from "../widgets/fields";
import { copy } from "../widgets/handing";
import { Button, Hint } from "../widgets/parts";
import { tell } from "../widgets/toasts";
import { askToWithdraw, editEntry } from "./publishing";

function report({ hash, name }: Entry) {
  async function send(reason: string) {
    await change("catalogue-report", { hash, reason });
    tell("Your report has gone to the operator.");
  }
  openDialog(
    <TextDialog
      title="Report to the operator"
      subject={name}
      label="Reason"
      verb="Report"
      action={send}
      hint="The operator sees your reason, but not your account, and can remove the entry."
    />,
  );
}

async function askFor({ hash }: Entry) {
  await change("catalogue-request", { hash });
  tell("Members who have it are being told. Add it now, and it starts when one of them seeds.");
}

export function EntryPane(props: { entry: Entry; knowsSeeders: boolean; onTag: (tag: string) => void }) {
  const { entry, knowsSeeders } = props;
  const mirror = useMirror();
  const balance = mirror.wallet.member ? mirror.wallet.total : 0;
  const isUnseeded = knowsSeeders && entry.seeders === 0;
  return (
    <section class="entry" aria-label="Entry">
      <div class="stack about">
        <div>
          <h2>{plain(entry.name)}</h2>
          <Hint>
            {sizeText(entry.size)}, published {entry.ours && "by you "}on {dayText(entry.date)}
          </Hint>
        </div>
        {entry.tags.length > 0 && (
          <div class="row">
            {entry.tags.map((tag) => (
              <button key={tag} type="button" class="chip" onClick={() => props.onTag(tag)}>
                {plain(tag)}
              </button>
            ))}
          </div>
        )}
        {entry.description ? (
          <p class="description">{plain(entry.description)}</p>
        ) : (
          <Hint>Its publisher wrote no description.</Hint>
        )}
      </div>
      <div class="card stack offer">
        <div>
          <strong class={entry.price > 0 ? "spent" : "earned"}>
            {entry.price > 0 ? creditsText(entry.cost) : priceText(0)}
          </strong>
          <Hint>
            {entry.price > 0 ? `At ${priceText(entry.price)}.` : "It spends none of your credits."}
            {!entry.added && entry.cost > balance && ` You have ${creditsText(balance)}, which is not enough.`}
          </Hint>
        </div>
        <p>
          {isUnseeded
            ? "Nobody is seeding it now."
            : knowsSeeders
              ? `${countText(entry.seeders, "member is", "members are")} seeding it.`
              : "The number of seeders is not known."}
        </p>
        {entry.added ? (
          <Button label="Show in my torrents" look="primary" action={() => go("torrents", { show: entry.hash })} />
        ) : (
          <Button label="Download…" look="primary" action={() => review([entry.magnet], mirror)} />
        )}
      </div>
      <div class="row spread">
        <Button label="Copy link" look="link" action={() => copy(entry.magnet)} />
        {isUnseeded && !entry.ours && <Button label="Ask for it" look="link" action={() => askFor(entry)} />}
        {entry.ours && entry.added && (
          <Button label="Edit…" look="link" action={() => editEntry(entry.hash, entry.name)} />
        )}
        <Button
          label={entry.ours ? "Withdraw…" : "Report…"}
          look="link"
          action={() => (entry.ours ? askToWithdraw : report)(entry)}
        />
      </div>
    </section>
  );
}
