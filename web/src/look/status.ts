// What a torrent is doing, in words.
import type { Torrent } from "../api/torrents";
import type { Glyph } from "./icons";
import { percentText, sentence } from "./words";

export type Tone = "accent" | "muted" | "earned" | "spent" | "warning" | "danger";

export interface Status {
  text: string;
  glyph: Glyph;
  tone: Tone;
  explanation?: string;
}

/** A brief text, and an explanation. Without the second, the daemon's message has the details. */
const waitWords: Record<string, [string, string?] | undefined> = {
  "no-peers": ["Looking for peers"],
  "no-source": ["No peer is sending"],
  "price-above-limit": [
    "Price too high",
    "The sellers ask more than your price limit. Raise it, or wait for a cheaper seller.",
  ],
  "budget-used": [
    "Budget used up",
    "The rest has to be bought, and this torrent's budget is used up. Raise it to go on.",
  ],
  "spending-cap": [
    "Spending cap reached",
    "Your daily cap, or that of a label, is reached. You can raise it in the settings.",
  ],
  "no-credit": [
    "Out of credits",
    "You have no credits to buy the rest. Earn some by seeding, and it goes on by itself.",
  ],
  "coins-tied-up": ["Credits on hold", "Your credits are on hold for other trades. It goes on when they come free."],
  "coins-elsewhere": [
    "Credits are elsewhere",
    "Another of your machines holds the coins. It hands them over when it is running.",
  ],
  "bank-limit": [
    "Bank's limit reached",
    "Your wallet needs other coins, and the bank allows none yet. It goes on by itself.",
  ],
  "account-frozen": [
    "Account frozen",
    "Your account is frozen or closed. Ask the person who runs your community's bank.",
  ],
  superseded: [
    "Account in use elsewhere",
    "Another computer or folder has taken your account over, so this one buys nothing.",
  ],
  "not-a-member": ["Members only", "It is sold in a community that you have not joined. You need an invite to buy it."],
  "wallet-locked": [
    "Wallet locked",
    "Your wallet cannot get its recovery phrase, and buys nothing until it is unlocked.",
  ],
  "bank-unreachable": [
    "Bank unreachable",
    "Your wallet needs the bank, and cannot reach it. Buying goes on when it is back.",
  ],
  "arbiter-unreachable": [
    "Arbiter unreachable",
    "Quid has not reached your community's arbiter yet. Trading starts when it answers.",
  ],
  "no-pass": [
    "No pass for today",
    "Trading needs a daily pass from the bank, and you have none. Your wallet says why.",
  ],
  "wrong-clock": [
    "The clock is wrong",
    "The daemon's clock is more than an hour away from the bank's. Set it to go on.",
  ],
  "pieces-in-dispute": [
    "Finishing a trade",
    "A trade was interrupted. Quid is getting the key to its pieces from the arbiter.",
  ],
  "key-overdue": ["Waiting for a key", "A trade was interrupted, and no key has come. Wait, or buy its pieces again."],
  "sellers-banned": [
    "Sellers are banned",
    "The only sellers are banned for cheating. Wait, or lift the ban in your wallet.",
  ],
  "sellers-too-old": ["Sellers must upgrade"],
  "sellers-too-new": ["Upgrade Quid"],
  "internal-error": ["Error in Quid"],
  "sellers-busy": ["Sellers are busy", "The sellers take no more orders for now. Quid keeps asking."],
  "pieces-too-large": ["Cannot be traded"],
  disk: ["Disk problem"],
  "data-missing": ["Files are missing"],
  "file-conflict": ["A file is in the way"],
  "paid-before": ["Bought pieces are missing"],
  "sold-elsewhere": ["Sold by another torrent"],
  "interface-down": ["Network is down"],
  refused: ["Cannot be used"],
};

/** Any other reason, also one that only a newer daemon knows, may need the user. */
const endsByItself = new Set([
  "",
  "no-peers",
  "no-source",
  "sellers-busy",
  "pieces-in-dispute",
  "coins-tied-up",
  "bank-unreachable",
  "interface-down",
  "arbiter-unreachable",
  "bank-limit",
  "coins-elsewhere",
]);

export const hasDetails = (torrent: Torrent) => torrent.metadataPercentComplete >= 1;
export const isComplete = (torrent: Torrent) => hasDetails(torrent) && torrent.percentDone >= 1;
export const isStopped = (torrent: Torrent) => torrent.state === "paused" || torrent.state === "finished";
export const costsCredits = (torrent: Torrent) => torrent.mode === "paid" && (torrent.price ?? 0) > 0;

/** It was added before its cost was known, and so with a budget of 0. */
export const needsApproval = (torrent: Torrent) =>
  costsCredits(torrent) && torrent.ownBudget === 0 && hasDetails(torrent) && !isComplete(torrent);

const waitsForUser = (torrent: Torrent) => torrent.state === "waiting" && !endsByItself.has(torrent.waitReason);
export const needsAttention = (torrent: Torrent) => waitsForUser(torrent) || torrent.errorString !== "";

function activity(torrent: Torrent): Status {
  switch (torrent.state) {
    case "downloading":
      return { text: hasDetails(torrent) ? "Downloading" : "Fetching details", glyph: "down", tone: "accent" };
    case "checking":
      return { text: `Checking ${percentText(torrent.recheckProgress)}`, glyph: "recheck", tone: "muted" };
    case "moving":
      return { text: "Moving", glyph: "folder", tone: "muted" };
    case "queued":
      return { text: "Queued", glyph: "clock", tone: "muted" };
    case "seeding":
      return { text: "Seeding", glyph: "up", tone: "earned" };
    case "finished":
      return { text: "Finished", glyph: "done", tone: "muted" };
    case "paused":
      return { text: "Paused", glyph: "pause", tone: "muted" };
    default:
      return { text: "Busy", glyph: "clock", tone: "muted" };
  }
}

export function statusOf(torrent: Torrent): Status {
  if (needsApproval(torrent) && ["budget-used", "price-above-limit"].includes(torrent.waitReason)) {
    const explanation = "This torrent costs credits. Nothing is spent until you have seen the cost and agreed.";
    return { text: "Needs your go-ahead", glyph: "alert", tone: "warning", explanation };
  }
  if (torrent.state === "waiting") {
    const [text, explanation] = waitWords[torrent.waitReason] ?? ["Waiting"];
    return waitsForUser(torrent)
      ? { text, glyph: "alert", tone: "warning", explanation }
      : { text, glyph: "clock", tone: "muted", explanation };
  }
  return torrent.errorString === ""
    ? activity(torrent)
    : { ...activity(torrent), glyph: "alert", tone: "danger", explanation: sentence(torrent.errorString) };
}
