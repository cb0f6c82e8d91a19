import { useState } from "preact/hooks";
import { call, change, type Reply } from "../api/client";
import type { Account, Dispute } from "../api/community";
import { dateText, numberText, plain, sentence } from "../look/words";
import { Frame } from "../shell/frame";
import { useAnswer } from "../state/asking";
import { useMirror } from "../state/mirror";
import { Dialog, openDialog } from "../widgets/dialog";
import { TextDialog } from "../widgets/fields";
import { Button, Empty, Hint, Notice, Tabs } from "../widgets/parts";
import { type Column, Table } from "../widgets/table";
import { Balance, maySpend, Turnover } from "./balance";
import { GiftReceiving, Gifts, GiftSending } from "./gifts";
import { History } from "./history";
import { Joining, Phrase, Restoring } from "./joining";

const disputeColumns: Column<Dispute>[] = [
  {
    title: "Torrent",
    look: "main",
    cell: ({ name, explanation }) => (
      <>
        {plain(name)}
        <Hint>{explanation}</Hint>
      </>
    ),
  },
  { title: "Ends", look: "muted minor", cell: ({ ends }) => dateText(ends) },
  { title: "Credits", look: "figure", cell: ({ amount }) => numberText(amount) },
];

function Disputes() {
  const disputes = useAnswer("wallet-disputes", {}, 5).reply?.disputes;
  return (
    <Table
      label="Disputes and holds"
      columns={disputeColumns}
      items={disputes ?? []}
      ifEmpty={disputes ? "Every trade has ended by itself." : ""}
    />
  );
}

const banColumns: Column<Reply<"bans-get">["bans"][number]>[] = [
  {
    title: "Member",
    look: "main",
    cell: ({ peer, until, reason }) => (
      <>
        {peer}
        <Hint>
          Banned until {dateText(until)}. {sentence(reason)}
        </Hint>
      </>
    ),
  },
  {
    title: "",
    look: "buttons",
    cell: ({ peer }) => <Button label="Lift the ban" action={() => change("bans-lift", { peers: [peer] })} />,
  },
];

function Bans() {
  const bans = useAnswer("bans-get", {}, 5).reply?.bans;
  return (
    <Table
      label="Banned peers"
      columns={banColumns}
      items={bans ?? []}
      ifEmpty={bans ? "No peer is banned. Quid bans a member that cheats." : ""}
    />
  );
}

function unlock() {
  openDialog(
    <TextDialog
      title="Unlock the wallet"
      label="Recovery phrase"
      verb="Unlock"
      action={(phrase) => change("wallet-unlock", { phrase })}
    />,
  );
}

function takeOver() {
  openDialog(
    <Dialog title="Use the account here" verb="Take over" action={() => change("wallet-take-over", {})}>
      <p>
        The computer that has the account now will stop paying. Your coins go back to the bank, which holds their
        credits for a few hours.
      </p>
    </Dialog>,
  );
}

async function showPhrase() {
  openDialog(<Phrase recovery={await call("wallet-phrase", {})} />);
}

const tabs = { History, Gifts, Disputes, "Banned peers": Bans };
const tabNames = Object.keys(tabs) as (keyof typeof tabs)[];

function MemberWallet({ account }: { account: Account }) {
  const [shown, setShown] = useState<keyof typeof tabs>("History");
  const Tab = tabs[shown];
  const tools = (
    <>
      <Button
        label="Send a gift…"
        glyph="gift"
        look="tool"
        disabled={!maySpend(account)}
        action={() => openDialog(<GiftSending account={account} />)}
      />
      <Button
        label="Receive…"
        glyph="save"
        look="tool"
        disabled={!maySpend(account)}
        action={() => openDialog(<GiftReceiving />)}
      />
      {!account.linked && !account.locked && (
        <Button label="Recovery phrase…" glyph="key" look="tool" action={showPhrase} />
      )}
    </>
  );
  return (
    <Frame title="Wallet" tools={tools} look="sheet">
      {account.notices.map((notice) => (
        <Notice key={notice} tone="warning">
          {sentence(notice)}
        </Notice>
      ))}
      {account.locked && (
        <div class="row">
          <Button label="Type the phrase…" look="primary" action={unlock} />
        </div>
      )}
      {account.superseded && (
        <div class="row">
          <Button label="Use the account here…" look="primary" action={takeOver} />
        </div>
      )}
      <div class="pair">
        <Balance account={account} />
        <Turnover />
      </div>
      <div class="card flush">
        <Tabs label="History, gifts and disputes" names={tabNames} shown={shown} onShow={setShown}>
          <Tab />
        </Tabs>
      </div>
      <Hint>
        Your community's bank is at {account.bank}.
        {account.audit.verdict === "sound" && " Quid has checked that its books add up."}
      </Hint>
    </Frame>
  );
}

export function WalletPage() {
  const { wallet } = useMirror();
  if (wallet.member) return <MemberWallet account={wallet} />;
  return (
    <Frame title="Wallet">
      <Empty
        glyph="wallet"
        title="Earn credits by seeding"
        text="Members of a community pay each other for what they download. Join one with an invite link. Ordinary torrents work without one."
      >
        <Button label="Join a community…" look="primary" action={() => openDialog(<Joining />)} />
        <Button label="Restore a wallet…" action={() => openDialog(<Restoring />)} />
      </Empty>
    </Frame>
  );
}
