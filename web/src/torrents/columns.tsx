import type { ComponentChildren } from "preact";
import type { Torrent } from "../api/torrents";
import { isComplete, isStopped, statusOf } from "../look/status";
import { dayText, durationText, numberText, percentText, plain, rateText, sizeText } from "../look/words";
import { Bar } from "../widgets/parts";
import { ifAny } from "../widgets/table";

export interface ListColumn {
  /** Also its class, which gives its width and says when there is no room for it. */
  key: string;
  title: string;
  order: (torrent: Torrent) => number | string;
  cell: (torrent: Torrent) => ComponentChildren;
}

const seeders = (torrent: Torrent) => torrent.memberSeeders ?? torrent.swarmSeeders;

function seedersText(torrent: Torrent) {
  const count = seeders(torrent);
  if (count === null) return "";
  return torrent.memberSeeders === 1 && torrent.state === "seeding" ? "Only you" : numberText(count);
}

function amount(
  key: string,
  title: string,
  of: (torrent: Torrent) => number,
  text: (amount: number) => string,
): ListColumn {
  return { key, title, order: of, cell: (torrent) => ifAny(of(torrent), text) };
}

export const nameColumn: ListColumn = {
  key: "name",
  title: "Name",
  order: ({ name }) => name,
  cell: ({ name }) => <span title={plain(name)}>{plain(name)}</span>,
};

export const columns: ListColumn[] = [
  nameColumn,
  amount("size", "Size", ({ sizeWhenDone }) => sizeWhenDone, sizeText),
  {
    key: "progress",
    title: "Progress",
    order: ({ percentDone }) => percentDone,
    cell: (torrent) => (
      <>
        <Bar
          share={torrent.percentDone}
          label="Progress"
          tone={isStopped(torrent) ? "stopped" : torrent.spent > 0 ? "bought" : ""}
        />
        <span>{percentText(torrent.percentDone)}</span>
      </>
    ),
  },
  {
    key: "status",
    title: "Status",
    order: (torrent) => statusOf(torrent).text,
    cell: (torrent) => {
      const { text, tone, glyph, explanation } = statusOf(torrent);
      return (
        <span class={glyph === "alert" ? tone : tone === "accent" ? "" : "muted"} title={explanation}>
          {text}
        </span>
      );
    },
  },
  amount("down", "Down", ({ rateDownload }) => rateDownload, rateText),
  amount("up", "Up", ({ rateUpload }) => rateUpload, rateText),
  amount("left", "Time left", (torrent) => (isComplete(torrent) ? 0 : torrent.eta), durationText),
  amount("spending", "Spent", ({ spent }) => spent, numberText),
  amount("earning", "Earned", ({ earned }) => earned, numberText),
  { key: "seeders", title: "Seeders", order: (torrent) => seeders(torrent) ?? -1, cell: seedersText },
  amount("added", "Added", ({ addedDate }) => addedDate, dayText),
];
