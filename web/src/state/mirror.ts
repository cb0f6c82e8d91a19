// The page's copy of what the daemon has.
import { createContext } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { call } from "../api/client";
import type { Wallet } from "../api/community";
import type { Facts, Stats } from "../api/daemon";
import type { Torrent } from "../api/torrents";
import { complaint } from "../look/words";
import { keepAsking } from "./asking";

export interface Mirror {
  torrents: ReadonlyMap<number, Torrent>;
  facts: Facts;
  stats: Stats;
  wallet: Wallet;
}

const listed: readonly (keyof Torrent)[] = [
  "id",
  "hashString",
  "name",
  "state",
  "waitReason",
  "errorString",
  "sizeWhenDone",
  "percentDone",
  "metadataPercentComplete",
  "recheckProgress",
  "rateDownload",
  "rateUpload",
  "eta",
  "addedDate",
  "labels",
  "mode",
  "price",
  "ownBudget",
  "spent",
  "earned",
  "memberSeeders",
  "swarmSeeders",
];

/** The daemon tells what has changed in the last minute. After a longer gap, only the whole list is right. */
const longestGap = 45_000;

/** A table names the fields once, in its first row, and so is much shorter than a list of objects. */
function readTable(table: unknown[]) {
  const [keys, ...rows] = table as [string[], ...unknown[][]];
  return rows.map((row) => {
    const torrent: Record<string, unknown> = {};
    keys.forEach((key, column) => (torrent[key] = row[column]));
    return torrent as unknown as Torrent;
  });
}

async function readMirror(before: Mirror | undefined, signal: AbortSignal): Promise<Mirror> {
  const [listing, facts, stats, wallet] = await Promise.all([
    call("torrent-get", { ids: before && "recently-active", fields: listed, format: "table" }, signal),
    call("session-get", {}, signal),
    call("session-stats", {}, signal),
    call("wallet-get", {}, signal),
  ]);
  const starts = (of: Stats) => of["cumulative-stats"].sessionCount;
  if (before && starts(before.stats) !== starts(stats)) return readMirror(undefined, signal);

  const changed = readTable(listing.torrents);
  const removed = listing.removed ?? [];
  if (before && changed.length + removed.length === 0) return { ...before, facts, stats, wallet };
  const torrents = new Map(before?.torrents);
  for (const torrent of changed) torrents.set(torrent.id, torrent);
  for (const id of removed) torrents.delete(id);
  return { torrents, facts, stats, wallet };
}

/** While the daemon does not answer, there is a `problem` beside what it said last. */
export function useDaemon() {
  const [state, setState] = useState<{ mirror?: Mirror; problem?: string }>({});
  useEffect(() => {
    let mirror: Mirror | undefined;
    let askedAt = 0;
    return keepAsking(async (signal) => {
      const now = Date.now();
      try {
        mirror = await readMirror(Math.abs(now - askedAt) < longestGap ? mirror : undefined, signal);
        askedAt = now;
        setState({ mirror });
      } catch (error) {
        setState({ mirror, problem: complaint(error) });
      }
    }, 1.5);
  }, []);
  return state;
}

export const MirrorContext = createContext<Mirror | undefined>(undefined);

export function useMirror(): Mirror {
  const mirror = useContext(MirrorContext);
  if (!mirror) throw new Error("a view is shown before the daemon has answered");
  return mirror;
}
