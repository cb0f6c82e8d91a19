import { useState } from "preact/hooks";
import { call } from "../api/client";
import type { HistoryLine } from "../api/community";
import { dateText, numberText, plain, signedText } from "../look/words";
import { useAnswer } from "../state/asking";
import { save } from "../widgets/handing";
import { Button, Problem, SearchBox } from "../widgets/parts";
import { type Column, Table } from "../widgets/table";

/** What a line that names no torrent was for. */
const purposes: Record<string, string | undefined> = {
  grant: "Credit from your community",
  unpaid: "A buyer paid with credits that were already spent",
  charge: "The bank paid a seller from your account",
  repayment: "A buyer paid a debt to you",
  restored: "What happened to your account on another computer",
  "gift sent": "A link that you made",
  "gift received": "A link that you used, or took back",
  "other machine": "What your other machines paid in or took out",
};

type Row = HistoryLine & { payments: number };

/** Newest first. A download is paid lot by lot, and shown as one line. Holds change no balance, and are left out. */
function gather(lines: HistoryLine[]) {
  const longestPause = 3600;
  const rows: Row[] = [];
  for (const line of lines.filter(({ change }) => change !== 0)) {
    const last = rows.at(-1);
    if (
      last &&
      line.hash !== null &&
      last.hash === line.hash &&
      last.kind === line.kind &&
      line.time - last.time < longestPause
    ) {
      rows[rows.length - 1] = { ...line, change: last.change + line.change, payments: last.payments + 1 };
    } else {
      rows.push({ ...line, payments: 1 });
    }
  }
  return rows.reverse();
}

const columns: Column<Row>[] = [
  { title: "When", look: "muted minor", cell: ({ time }) => dateText(time) },
  { title: "What", cell: ({ kind }) => kind.charAt(0).toUpperCase() + kind.slice(1) },
  {
    title: "For",
    look: "main",
    cell: ({ name, kind, payments }) => (
      <>
        {name ? plain(name) : purposes[kind]}
        {payments > 1 && <span class="muted"> · {numberText(payments)} payments</span>}
      </>
    ),
  },
  {
    title: "Credits",
    look: "figure",
    cell: ({ change }) => <span class={change > 0 ? "earned" : "spent"}>{signedText(change)}</span>,
  },
  { title: "Balance", look: "figure minor", cell: ({ total }) => numberText(total) },
];

export function History() {
  const [search, setSearch] = useState("");
  const [limit, setLimit] = useState(500);
  const { reply, problem } = useAnswer("wallet-history", { search, limit }, 4);
  const exportAll = async () =>
    save((await call("wallet-history", { search, csv: true })).csv ?? "", "quid-history.csv");
  return (
    <>
      <div class="row spread foot">
        <SearchBox label="Search the history" text={search} onText={setSearch} />
        <Button label="Export CSV" look="link" action={exportAll} />
      </div>
      <Problem text={problem} />
      <Table
        label="History"
        columns={columns}
        items={gather(reply?.lines ?? [])}
        ifEmpty={!reply ? "" : search ? "Nothing matches your search." : "Nothing has happened yet."}
      />
      {reply && reply.count > limit && (
        <div class="row foot">
          <Button label="Show older" look="link" action={() => setLimit(limit * 2)} />
        </div>
      )}
    </>
  );
}
