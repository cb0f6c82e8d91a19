// The questions before a torrent in the list spends more.
import { CostFigures, CostPanel, useFileChoice, useQuote } from "../adding/cost";
import { call, change } from "../api/client";
import type { Torrent, TorrentFields } from "../api/torrents";
import { costsCredits, needsApproval } from "../look/status";
import { creditsText, priceText, sizeText } from "../look/words";
import { getFields } from "../state/asking";
import { Dialog, openDialog } from "../widgets/dialog";
import { FileTree } from "../widgets/file_tree";
import { Hint, Notice } from "../widgets/parts";

const approvalFields = ["files", "wanted", "maxPrice", "spent", "ownBudget", "budget"] as const;

function Approval({
  torrent,
  found,
}: {
  torrent: Torrent;
  found: Pick<TorrentFields, (typeof approvalFields)[number]>;
}) {
  const ids = [torrent.id];
  const files = found.files.map(({ name, length }) => ({ path: name, size: length }));
  const choice = useFileChoice([...found.wanted.keys()].filter((file) => !found.wanted[file]));
  const quote = useQuote({ ids, ...choice.choices(files.length) }, found.maxPrice);
  async function download() {
    const choices = quote.choices(found.spent);
    // After some spending, only a named budget is sure to leave what has been shown.
    const budget = found.spent > 0 ? found.spent + quote.budget.value : choices.budget;
    await change("torrent-set", { ids, ...choice.choices(files.length), ...choices, budget });
    await change("torrent-start", { ids });
  }
  return (
    <Dialog
      title={found.spent > 0 ? "Download the rest" : "Ready to download"}
      subject={torrent.name}
      verb="Download"
      action={download}
      isWide
      isReady={quote.isReady && choice.unwanted.size < files.length}
    >
      {quote.cost && <Hint>{sizeText(quote.cost.bytes)} to download</Hint>}
      {files.length > 1 && <FileTree files={files} isWanted={choice.isWanted} onTick={choice.onTick} />}
      <CostPanel quote={quote} />
    </Dialog>
  );
}

/** For a torrent that waits for its first go-ahead, for a larger budget or for a higher price limit. */
export async function askForApproval(torrent: Torrent) {
  openDialog(<Approval torrent={torrent} found={await getFields(torrent.id, approvalFields)} />);
}

/** The budget to name so that `more` credits can be spent, if the torrent's own is too small. */
function raisedBudget({ ownBudget, spent }: Pick<Torrent, "ownBudget" | "spent">, more: number) {
  return ownBudget !== null && ownBudget < spent + more ? spent + more : undefined;
}

/** Asks first if the files cost credits. */
export async function wantFiles(torrent: Torrent, files: number[], name: string) {
  const ids = [torrent.id];
  const wanting = { ids, "files-wanted": files };
  // One that waits for its go-ahead spends nothing yet.
  if (!costsCredits(torrent) || needsApproval(torrent)) {
    await change("torrent-set", wanting);
    return;
  }
  const [before, after, found] = await Promise.all([
    call("torrent-cost", { ids }),
    call("torrent-cost", wanting),
    getFields(torrent.id, ["ownBudget", "spent"]),
  ]);
  if (after.cost <= before.cost) {
    await change("torrent-set", wanting);
    return;
  }
  const budget = raisedBudget(found, after.budget);
  openDialog(
    <Dialog
      title="Download more"
      subject={name}
      verb="Download"
      isWide
      action={() => change("torrent-set", { ...wanting, budget })}
    >
      <Hint>{sizeText(after.bytes - before.bytes)} more to download</Hint>
      <div class="card cost stack">
        <CostFigures cost={after.cost - before.cost} most={after.budget} note={`at ${priceText(after.price ?? 0)}`} />
      </div>
      {after.cost > after.budget && (
        <Notice tone="warning">
          Your price limit or default budget does not cover all of it, so the torrent will wait for you.
        </Notice>
      )}
      {before.cost > 0 && <Hint>The budget includes the files that are still downloading.</Hint>}
      {budget !== undefined && (
        <Hint>This raises the torrent's budget to {creditsText(budget)}, with what it has spent.</Hint>
      )}
    </Dialog>,
  );
}

export async function askToBuyAgain(torrent: Torrent) {
  const ids = [torrent.id];
  const cost = await call("torrent-cost", { ids });
  const isOverdue = torrent.waitReason === "key-overdue";
  // Pieces whose key is overdue may yet be paid for, beside their replacements.
  const budget = raisedBudget(torrent, cost.budget * (isOverdue ? 2 : 1));
  async function buy() {
    if (budget !== undefined) await change("torrent-set", { ids, budget });
    await change("torrent-buy-again", { ids });
  }
  openDialog(
    <Dialog title="Buy again" subject={torrent.name} verb="Pay again" action={buy}>
      <Notice tone="warning">
        {isOverdue
          ? "The first seller may still be paid for these pieces, and then you pay for them twice."
          : "You have paid for this before. If you still have the files, put them back instead."}
        {cost.price !== null && ` The missing ${sizeText(cost.bytes)} cost ${creditsText(cost.cost)}.`}
      </Notice>
      {budget !== undefined && <Hint>This raises the torrent's budget to {creditsText(budget)}.</Hint>}
    </Dialog>,
  );
}
