import { change } from "../api/client";
import type { Account, Gift } from "../api/community";
import { creditsText, dateText, numberText, sentence } from "../look/words";
import { useAnswer } from "../state/asking";
import { Dialog, openDialog } from "../widgets/dialog";
import { credits, NumberField, Radios, TextDialog, useBound } from "../widgets/fields";
import { copy, Copyable } from "../widgets/handing";
import { MenuButton } from "../widgets/menu";
import { Button, Hint, Notice } from "../widgets/parts";
import { type Column, Table } from "../widgets/table";
import { tell } from "../widgets/toasts";
import { readyToSpend } from "./balance";

function GiftLink({ gift }: { gift: Gift }) {
  return (
    <Dialog title={`${gift.invite ? "An invite worth" : "A gift of"} ${creditsText(gift.amount)}`} verb="Done">
      {gift.link ? (
        <>
          <Copyable label="Gift link" text={gift.link} />
          <Hint>
            Whoever has this link can use it, so pass it on privately.{" "}
            {gift.traceable
              ? "Your wallet had to fetch coins for it in your name, so the bank can guess who gave it."
              : "The bank is not told who gave it."}
          </Hint>
        </>
      ) : (
        <Notice tone="warning">
          {gift.state === "sending"
            ? "The gift still waits for coins or for the bank. Its link will be in the wallet's Gifts tab."
            : "The gift could not be completed, and goes back to your account."}
        </Notice>
      )}
    </Dialog>
  );
}

export function GiftSending({ account }: { account: Account }) {
  const amount = useBound(NaN);
  const invite = useBound(false);
  const largestGift = 1_000_000;
  const min = invite.value ? (account.invite_least ?? 1) : 1;
  async function send() {
    openDialog(<GiftLink gift={await change("wallet-send", { amount: amount.value, invite: invite.value })} />);
  }
  return (
    <Dialog title="Send a gift" verb="Make the link" action={send}>
      <NumberField label="Amount" bound={amount} range={{ ...credits, min, max: largestGift }} />
      {account.invite_least !== null && (
        <Radios
          label="For whom"
          bound={invite}
          options={[
            [false, "For a member"],
            [true, "For a newcomer, as an invite"],
          ]}
        />
      )}
      <Hint>
        You can spend {creditsText(readyToSpend(account))}. The link works once, and you can take it back until then.
      </Hint>
    </Dialog>
  );
}

export function GiftReceiving({ link }: { link?: string }) {
  async function receive(text: string) {
    tell(`You have received ${creditsText((await change("wallet-receive", { link: text })).amount)}.`);
  }
  return <TextDialog title="Receive a gift" label="Gift link" first={link} verb="Receive" action={receive} />;
}

function askToTakeBack({ id, amount }: Gift) {
  openDialog(
    <Dialog title="Take the gift back" verb="Take it back" action={() => change("wallet-take-back", { id })}>
      <p>Its link stops working, and you get back {creditsText(amount)}.</p>
    </Dialog>,
  );
}

const states: Record<string, string | undefined> = {
  sending: "Being paid into the bank",
  open: "Not received yet",
  received: "Received",
  "taking back": "Being taken back",
  "taken back": "Taken back",
};

const columns: Column<Gift>[] = [
  { title: "Made", look: "muted minor", cell: ({ made }) => dateText(made) },
  { title: "What", cell: ({ invite }) => (invite ? "Invite" : "Gift") },
  { title: "Status", look: "main", cell: ({ state }) => states[state] ?? "Unknown" },
  { title: "Credits", look: "figure", cell: ({ amount }) => numberText(amount) },
  {
    title: "",
    look: "buttons",
    cell: (gift) =>
      ["open", "sending"].includes(gift.state) && (
        <MenuButton
          label="Actions for the gift"
          items={() => [
            gift.link !== null && { label: "Copy link", glyph: "copy", action: () => copy(gift.link ?? "") },
            { label: "Take back…", glyph: "back", action: () => askToTakeBack(gift) },
          ]}
        />
      ),
  },
];

async function askTheBank() {
  const { problem } = await change("wallet-gifts", { refresh: true });
  if (problem) throw new Error(`the bank could not be asked. ${sentence(problem)}`);
}

export function Gifts() {
  const gifts = useAnswer("wallet-gifts", {}, 5).reply?.gifts;
  return (
    <>
      <Table
        label="Gifts"
        columns={columns}
        items={[...(gifts ?? [])].reverse()}
        ifEmpty={gifts ? "You have sent no gift from this machine." : ""}
      />
      {gifts?.some(({ state }) => state === "open") && (
        <div class="row foot">
          <Button label="Ask the bank which have been received" look="link" action={askTheBank} />
        </div>
      )}
    </>
  );
}
