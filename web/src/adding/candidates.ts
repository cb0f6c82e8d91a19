// What the user wants to add, and what the daemon says of it beforehand.
import { call } from "../api/client";
import type { Cost, Inspection, Source } from "../api/torrents";
import { complaint } from "../look/words";
import type { Mirror } from "../state/mirror";

/** A link, or a torrent file on the user's device. */
export type Offer = string | File;

export interface Candidate {
  source: Source;
  inspection: Inspection;
  name: string;
  /** "unknown" is a link whose files, size and price only a peer can tell. "foreign" is sold in another community. */
  kind: "free" | "paid" | "unknown" | "foreign";
  /** Of a paid one, at `priceLimit`. */
  cost?: Cost;
  priceLimit: number;
}

export interface Refusal {
  name: string;
  problem: string;
}

const largestTorrentFile = 40 << 20;

export function linksIn(text: string) {
  return [...new Set(text.split(/[\r\n]+|\s+(?=magnet:|https?:\/\/)/).map((line) => line.trim()))].filter(Boolean);
}

function sourceOf(offer: Offer): Promise<Source> {
  return new Promise((resolve, reject) => {
    if (typeof offer === "string") {
      resolve({ filename: offer });
    } else if (offer.size === 0 || offer.size > largestTorrentFile) {
      reject(new Error(offer.size === 0 ? "this file is empty" : "a torrent file has 40 MiB at most"));
    } else {
      const reader = new FileReader();
      reader.onload = () => {
        const url = reader.result as string;
        resolve({ metainfo: url.slice(url.lastIndexOf(",") + 1) });
      };
      reader.onerror = () => reject(new Error("this file cannot be read"));
      reader.readAsDataURL(offer);
    }
  });
}

export async function findEntry(hash: string) {
  // Another entry may name the hash in its description.
  return (await call("catalogue-search", { words: hash })).entries.find((entry) => entry.hash === hash);
}

async function examine(offer: Offer, { wallet, facts }: Mirror): Promise<Candidate> {
  const given = await sourceOf(offer);
  const inspection = await call("torrent-inspect", given);
  // What is added is then what was shown, and a URL is fetched once.
  const source = inspection.metainfo ? { metainfo: inspection.metainfo } : given;
  const found = { source, inspection, name: inspection.name || inspection.hash, priceLimit: facts["max-price"] };
  const isOurs = (community?: string) => wallet.member && community === wallet.community;

  if (inspection.paid === false) return { ...found, kind: "free" };
  if (inspection.paid && !isOurs(inspection.community)) return { ...found, kind: "foreign" };
  if (!inspection.paid) {
    const entry = isOurs(inspection.link?.community) ? await findEntry(inspection.hash) : undefined;
    if (!entry) return { ...found, kind: "unknown" };
    found.name = entry.name;
    // A seller who asks more than the entry says needs the user's word.
    found.priceLimit = Math.min(found.priceLimit, entry.price);
  }
  return { ...found, kind: "paid", cost: await call("torrent-cost", { ...source, maxPrice: found.priceLimit }) };
}

/** One bad offer does not stop the others. */
export async function examineAll(offers: Offer[], mirror: Mirror) {
  const candidates = new Map<string, Candidate>();
  const refusals: Refusal[] = [];
  for (const offer of offers) {
    try {
      const candidate = await examine(offer, mirror);
      candidates.set(candidate.inspection.hash, candidate);
    } catch (error) {
      refusals.push({ name: typeof offer === "string" ? offer.slice(0, 80) : offer.name, problem: complaint(error) });
    }
  }
  return { candidates: [...candidates.values()], refusals };
}
