// The dialogs that show what is about to be added, and what it costs.
import { useState } from "preact/hooks";
import { call, change } from "../api/client";
import type { Choices } from "../api/torrents";
import { commaList, complaint, countText, creditsText, numberText, plain, sizeText } from "../look/words";
import { useAnswer } from "../state/asking";
import { useMirror } from "../state/mirror";
import { go, route } from "../state/route";
import { Dialog, openDialog } from "../widgets/dialog";
import { Flag, TextField, useDraft } from "../widgets/fields";
import { FileTree } from "../widgets/file_tree";
import { Hint, Notice } from "../widgets/parts";
import { type Column, ifAny, Table } from "../widgets/table";
import { tell } from "../widgets/toasts";
import type { Candidate, Refusal } from "./candidates";
import { CostFigures, CostPanel, useFileChoice, useQuote } from "./cost";

/** Where and how new torrents start. With no folder, the daemon goes by their labels and its settings. */
function usePlacement(bytes: number) {
  const { facts } = useMirror();
  const { values, field } = useDraft({ folder: "", labels: "", starts: facts["start-added-torrents"] });
  const labels = commaList(values.labels);
  const labelFolders = new Map(Object.entries(facts["label-dirs"]));
  const usual = labels.map((label) => labelFolders.get(label)).find(Boolean) ?? facts["download-dir"];
  const space = useAnswer("free-space", { path: values.folder.trim() || usual });
  const free = space.problem ? undefined : space.reply?.["size-bytes"];
  return {
    request: { "download-dir": values.folder.trim() || undefined, labels, paused: !values.starts },
    view: (
      <>
        <TextField label="Save in" bound={field("folder")} placeholder={usual} />
        <TextField label="Labels" bound={field("labels")} placeholder="Optional, with commas between them" />
        <div class="row spread">
          <Flag label="Start at once" bound={field("starts")} />
          {free !== undefined && (
            <p class={free < bytes ? "danger" : "hint"}>
              {free < bytes && "Only "}
              {sizeText(free)} free on the disk
            </p>
          )}
        </div>
      </>
    ),
  };
}

type Placement = ReturnType<typeof usePlacement>["request"];

/** It spends only a budget that has been shown. `shown` is absent for a torrent whose cost was not. */
async function add({ source, priceLimit }: Candidate, choices: Placement & Choices, shown?: number) {
  if (shown && choices.budget === null && "filename" in source) {
    // The daemon's own budget goes by the catalogue's entry, which its publisher can change.
    const now = await call("torrent-cost", { ...source, maxPrice: choices.maxPrice ?? priceLimit });
    if (now.budget > shown) throw new Error(`its cost has just changed to ${creditsText(now.cost)}: add it again`);
  }
  const reply = await change("torrent-add", { ...source, ...choices, budget: shown ? choices.budget : 0 });
  return reply["torrent-added"] ?? reply["torrent-duplicate"];
}

const remarks = {
  free: <Notice tone="earned">This torrent is free. It spends none of your credits.</Notice>,
  unknown: (
    <Notice tone="accent">If it turns out to cost credits, Quid shows you the cost before it spends any.</Notice>
  ),
  foreign: (
    <Notice tone="warning">
      This torrent belongs to a community that you have not joined. Without an invite, you get only the pieces that
      someone gives away.
    </Notice>
  ),
};

export function ReviewOne({ candidate }: { candidate: Candidate }) {
  const { source, inspection, kind } = candidate;
  const { files } = inspection;
  const choice = useFileChoice();
  const wanted = files.filter((_, index) => choice.isWanted(index));
  const bytes = files.length > 0 ? wanted.reduce((sum, file) => sum + file.size, 0) : inspection.size;
  const fileChoices = choice.unwanted.size > 0 ? choice.choices(files.length) : {};
  const quote = useQuote(kind === "paid" ? { ...source, ...fileChoices } : null, candidate.priceLimit);
  const placement = usePlacement(bytes);

  async function download() {
    const costs = Boolean(quote.cost?.price);
    const choices = { ...placement.request, ...fileChoices, ...(costs && quote.choices(0)) };
    const added = await add(candidate, choices, costs ? quote.budget.value : undefined);
    if (route.value.page === "browse") tell(`“${plain(candidate.name)}” is in your torrents.`);
    else go("torrents", { show: added?.hashString });
  }

  return (
    <Dialog
      title="Add torrent"
      subject={candidate.name}
      verb="Download"
      action={download}
      isWide
      isReady={quote.isReady && (files.length === 0 || wanted.length > 0)}
    >
      <Hint>
        {files.length > 1
          ? `${sizeText(bytes)} in ${numberText(wanted.length)} of ${numberText(files.length)} files`
          : files.length === 1
            ? sizeText(bytes)
            : kind === "paid"
              ? `${sizeText(bytes)}, as the catalogue says`
              : "Magnet link: its files and its size are not known yet"}
      </Hint>
      {files.length > 1 && <FileTree files={files} isWanted={choice.isWanted} onTick={choice.onTick} />}
      {kind === "paid" ? <CostPanel quote={quote} /> : remarks[kind]}
      {placement.view}
    </Dialog>
  );
}

function costText({ inspection, kind, cost, priceLimit }: Candidate) {
  if (inspection.duplicate) return "In the list";
  if (!cost) return { free: "Free", unknown: "Not known yet", foreign: "Members only", paid: "" }[kind];
  if (!cost.price) return "Free for members";
  return cost.price > priceLimit ? "Price too high" : creditsText(cost.cost);
}

const columns: Column<Candidate>[] = [
  { title: "Name", look: "main", cell: ({ name }) => plain(name) },
  { title: "Size", look: "figure minor", cell: ({ inspection }) => ifAny(inspection.size, sizeText) },
  { title: "Cost", look: "figure", cell: costText },
];

export function ReviewMany({ candidates, refusals }: { candidates: Candidate[]; refusals: Refusal[] }) {
  const [done, setDone] = useState(0);
  const fresh = candidates.filter(({ inspection }) => !inspection.duplicate);
  const total = (of: (candidate: Candidate) => number) => fresh.reduce((sum, candidate) => sum + of(candidate), 0);
  // One that is too dear waits for the user's go-ahead, like one whose cost is not known.
  const agreed = ({ cost, priceLimit }: Candidate) => (cost?.price && cost.price <= priceLimit ? cost : undefined);
  const placement = usePlacement(total(({ inspection }) => inspection.size));

  async function download() {
    const failed: { candidate: Candidate; problem: string }[] = [];
    for (const [index, candidate] of fresh.entries()) {
      setDone(index + 1);
      await add(candidate, { ...placement.request, budget: null }, agreed(candidate)?.budget).catch((error: unknown) =>
        failed.push({ candidate, problem: complaint(error) }),
      );
    }
    go("torrents");
    if (failed.length === 0) return;
    openDialog(
      <ReviewMany
        candidates={failed.map(({ candidate }) => candidate)}
        refusals={failed.map(({ candidate, problem }) => ({ name: candidate.name, problem }))}
      />,
    );
  }

  const most = total((candidate) => agreed(candidate)?.budget ?? 0);
  const verb = done > 0 ? `Adding ${done} of ${fresh.length}…` : `Download ${countText(fresh.length, "torrent")}`;
  return (
    <Dialog
      title="Add torrents"
      verb={fresh.length > 0 ? verb : "Close"}
      action={fresh.length > 0 ? download : undefined}
      isWide
    >
      {refusals.map(({ name, problem }) => (
        <Notice key={name} tone="warning">
          “{plain(name)}” is left out. {problem}
        </Notice>
      ))}
      <Table label="Torrents to add" columns={columns} items={candidates} ifEmpty="There is nothing to add." />
      {most > 0 && (
        <div class="card cost stack">
          <CostFigures cost={total((candidate) => agreed(candidate)?.cost ?? 0)} most={most} note="of all together" />
        </div>
      )}
      {fresh.some(({ kind }) => kind === "unknown") && (
        <Hint>If a link turns out to cost credits, Quid shows you the cost before it spends any.</Hint>
      )}
      {fresh.length > 0 && placement.view}
    </Dialog>
  );
}
