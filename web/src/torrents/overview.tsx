import { change } from "../api/client";
import type { Torrent, TorrentFields } from "../api/torrents";
import { costsCredits, hasDetails, needsApproval, statusOf } from "../look/status";
import { creditsText, dateText, numberText, percentText, plain, priceText, sentence, sizeText } from "../look/words";
import { useFields } from "../state/asking";
import { go } from "../state/route";
import { openDialog } from "../widgets/dialog";
import { type Action, Button, Facts, Notice } from "../widgets/parts";
import { move } from "./actions";
import { askForApproval, askToBuyAgain } from "./buying";
import { Replacing } from "./dialogs";
import { openOptions } from "./options";

const fields = [
  "waitMessage",
  "waitEnds",
  "remedies",
  "comment",
  "downloadDir",
  "currentDir",
  "pieceCount",
  "pieceSize",
  "pieceOrigins",
  "doneDate",
  "downloadedEver",
  "uploadedEver",
  "uploadRatio",
  "peersConnected",
  "copies",
  "maxPrice",
  "budget",
] as const;
type Found = Pick<TorrentFields, (typeof fields)[number]>;

const walletReasons = [
  "no-credit",
  "coins-tied-up",
  "account-frozen",
  "superseded",
  "not-a-member",
  "wallet-locked",
  "no-pass",
  "sellers-banned",
];

/** What the user can do about the wait, by the labels of the buttons. */
function remediesOf(torrent: Torrent, { remedies }: Found): [string, Action][] {
  const { waitReason: reason } = torrent;
  const ids = [torrent.id];
  const approve = () =>
    costsCredits(torrent) && hasDetails(torrent) ? askForApproval(torrent) : openOptions([torrent]);
  const isNew = needsApproval(torrent) && reason !== "not-a-member";
  const offers: [boolean, string, Action][] = [
    [isNew, "See the cost…", approve],
    [!isNew && reason === "budget-used", "Raise the budget…", approve],
    [!isNew && reason === "price-above-limit", "Raise the price limit…", approve],
    [reason === "spending-cap", "Open the settings", () => go("settings", { tab: "Money" })],
    [walletReasons.includes(reason), "Open the wallet", () => go("wallet")],
    [reason === "data-missing", "Find the files…", () => move([torrent])],
    [remedies.includes("keep-both"), "Keep both", () => change("torrent-keep-both", { ids })],
    [
      remedies.includes("recheck"),
      reason === "data-missing" ? "Download again" : "Recheck",
      () => change("torrent-verify", { ids }),
    ],
    [remedies.includes("replace"), "Replace…", () => openDialog(<Replacing torrent={torrent} />)],
    [remedies.includes("buy-again"), "Buy again…", () => askToBuyAgain(torrent)],
  ];
  return offers.filter(([applies]) => applies).map(([, label, action]) => [label, action]);
}

function Wait({ torrent, found }: { torrent: Torrent; found: Found }) {
  const status = statusOf(torrent);
  const remedies = remediesOf(torrent, found);
  const explanation = status.explanation ?? sentence(found.waitMessage);
  if (explanation === "" && remedies.length === 0) return null;
  return (
    <Notice
      tone={status.glyph === "alert" ? status.tone : "accent"}
      actions={
        remedies.length > 0 && remedies.map(([label, action]) => <Button key={label} label={label} action={action} />)
      }
    >
      <strong>{status.text}.</strong> {explanation}
      {found.waitEnds !== null && ` This ends by ${dateText(found.waitEnds)}.`}
    </Notice>
  );
}

const origins = [
  ["f", "free", "Free"],
  ["b", "bartered", "Bartered"],
  ["$", "bought", "Bought"],
  [".", "missing", "Missing"],
] as const;

/** A cell stands for several pieces of a large torrent, and shows the last in `origins` that any of them is. */
function PieceMap({ letters }: { letters: string }) {
  const cellCount = Math.min(letters.length, 160);
  const cells = Array.from({ length: cellCount }, (_, cell) => {
    const part = letters.slice((cell * letters.length) / cellCount, ((cell + 1) * letters.length) / cellCount);
    return origins.filter(([letter]) => part.includes(letter)).at(-1)?.[1];
  });
  return (
    <div class="pieces">
      <div class="cells" aria-hidden="true">
        {cells.map((origin, cell) => (
          <span key={cell} class={origin} />
        ))}
      </div>
      <ul class="legend">
        {origins.map(([letter, origin, title]) => {
          const count = letters.split(letter).length - 1;
          return (
            count > 0 && (
              <li key={origin} class={origin}>
                {title}: {percentText(count / letters.length)}
              </li>
            )
          );
        })}
      </ul>
    </div>
  );
}

function priceOf(torrent: Torrent) {
  if (torrent.price !== null) return priceText(torrent.price);
  return hasDetails(torrent) ? "Free" : "Not known yet";
}

export function Overview({ torrent }: { torrent: Torrent }) {
  const found = useFields(torrent.id, fields, 2);
  if (!found) return null;
  const isPaid = costsCredits(torrent);
  const infiniteRatio = -2;
  return (
    <div class="stack overview">
      <Wait torrent={torrent} found={found} />
      {found.pieceOrigins !== "" && <PieceMap letters={found.pieceOrigins} />}
      <div class="fact-columns">
        <Facts
          facts={{
            Downloaded: sizeText(found.downloadedEver),
            Uploaded: sizeText(found.uploadedEver),
            Ratio: found.uploadRatio === infiniteRatio ? "∞" : Math.max(found.uploadRatio, 0).toFixed(2),
            Peers: numberText(found.peersConnected),
            Availability: found.copies?.toFixed(2),
            Pieces: found.pieceCount > 0 ? `${numberText(found.pieceCount)} × ${sizeText(found.pieceSize)}` : undefined,
          }}
        />
        <Facts
          facts={{
            Price: priceOf(torrent),
            "Price limit": isPaid ? `${creditsText(found.maxPrice)} per GiB` : undefined,
            Budget: isPaid ? creditsText(found.budget) : undefined,
            Spent: creditsText(torrent.spent),
            Earned: creditsText(torrent.earned),
            Labels: plain(torrent.labels.join(", ")) || undefined,
          }}
        />
        <Facts
          facts={{
            Folder: plain(found.downloadDir),
            "For now in":
              found.currentDir && found.currentDir !== found.downloadDir ? plain(found.currentDir) : undefined,
            Added: dateText(torrent.addedDate),
            Completed: found.doneDate > 0 ? dateText(found.doneDate) : undefined,
            Hash: torrent.hashString,
            Comment: plain(found.comment) || undefined,
          }}
        />
      </div>
    </div>
  );
}
