// Which torrents the list shows, and in what order.
import type { Torrent } from "../api/torrents";
import type { Glyph } from "../look/icons";
import { isComplete, isStopped, needsAttention, type Tone } from "../look/status";
import { searchKey } from "../look/words";

export interface Group {
  /** In the address. */
  key?: string;
  title: string;
  glyph: Glyph;
  tone: Tone;
  admits: (torrent: Torrent) => boolean;
}

export const groups: Group[] = [
  { title: "All", glyph: "list", tone: "muted", admits: () => true },
  {
    key: "downloading",
    title: "Downloading",
    glyph: "down",
    tone: "accent",
    admits: (torrent) => !isComplete(torrent) && !isStopped(torrent),
  },
  { key: "seeding", title: "Seeding", glyph: "up", tone: "earned", admits: ({ state }) => state === "seeding" },
  { key: "completed", title: "Completed", glyph: "done", tone: "muted", admits: isComplete },
  {
    key: "waiting",
    title: "Waiting",
    glyph: "clock",
    tone: "muted",
    admits: ({ state }) => state === "waiting" || state === "queued",
  },
  { key: "paused", title: "Paused", glyph: "pause", tone: "muted", admits: isStopped },
  { key: "attention", title: "Needs attention", glyph: "alert", tone: "warning", admits: needsAttention },
];

export function filtered(
  torrents: Iterable<Torrent>,
  groupKey: string | undefined,
  label: string | undefined,
  search: string,
) {
  const group = groups.find(({ key }) => key === groupKey);
  const words = searchKey(search).split(/\s+/).filter(Boolean);
  // Shorter words would match hashes by chance.
  const leastHashDigits = 6;
  const mentions = (torrent: Torrent, word: string) =>
    searchKey([torrent.name, ...torrent.labels].join(" ")).includes(word) ||
    (word.length >= leastHashDigits && torrent.hashString.startsWith(word));
  return [...torrents].filter(
    (torrent) =>
      (!group || group.admits(torrent)) &&
      (label === undefined || torrent.labels.includes(label)) &&
      words.every((word) => mentions(torrent, word)),
  );
}

export const byText = new Intl.Collator(undefined, { numeric: true }).compare;

export function sorted(torrents: Torrent[], keyOf: (torrent: Torrent) => number | string, descends: boolean) {
  const compare = (a: number | string, b: number | string) =>
    typeof a === "number" && typeof b === "number" ? a - b : byText(String(a), String(b));
  return torrents
    .map((torrent) => ({ torrent, key: keyOf(torrent) }))
    .sort((a, b) => (descends ? -1 : 1) * (compare(a.key, b.key) || a.torrent.id - b.torrent.id))
    .map(({ torrent }) => torrent);
}

/** The labels in use, in order, with the number of torrents of each. */
export function labelCounts(torrents: Iterable<Torrent>) {
  const counts = new Map<string, number>();
  for (const { labels } of torrents) {
    for (const label of labels) counts.set(label, (counts.get(label) ?? 0) + 1);
  }
  return [...counts].sort(([a], [b]) => byText(a, b));
}
