// What the user can do with torrents. Nothing is offered that does not apply to them.
import { call, change } from "../api/client";
import type { Torrent, TorrentFields } from "../api/torrents";
import { editEntry } from "../community/publishing";
import type { Glyph } from "../look/icons";
import { hasDetails, isStopped } from "../look/status";
import { commaList } from "../look/words";
import { getFields } from "../state/asking";
import { openDialog } from "../widgets/dialog";
import { TextDialog } from "../widgets/fields";
import { copy, save } from "../widgets/handing";
import { MenuButton } from "../widgets/menu";
import { type Action, Button } from "../widgets/parts";
import { Moving, Removal, selectionOf, subjectOf } from "./dialogs";
import { openOptions } from "./options";

export function remove(torrents: Torrent[]) {
  openDialog(<Removal torrents={torrents} />);
}

export async function move(torrents: Torrent[]) {
  const { downloadDir } = await getFields(torrents[0]?.id ?? 0, ["downloadDir"]);
  openDialog(<Moving torrents={torrents} folder={downloadDir} />);
}

export async function saveTorrentFile(id: number) {
  const { name, metainfo } = await call("torrent-export", { ids: [id] });
  save(
    Uint8Array.from(atob(metainfo), (letter) => letter.charCodeAt(0)),
    `${name}.torrent`,
  );
}

async function copyLinks(torrents: Torrent[]) {
  const reply = await call("torrent-get", { ...selectionOf(torrents), fields: ["magnetLink"] });
  await copy((reply.torrents as Pick<TorrentFields, "magnetLink">[]).map(({ magnetLink }) => magnetLink).join("\n"));
}

/** It edits the labels that all of them have, and each keeps its others. */
function editLabels(torrents: Torrent[]) {
  const shared = (torrents[0]?.labels ?? []).filter((label) => torrents.every(({ labels }) => labels.includes(label)));
  async function relabel(text: string) {
    const byOutcome = new Map<string, number[]>();
    for (const { id, labels } of torrents) {
      const outcome = [...labels.filter((label) => !shared.includes(label)), text].join(",");
      const ids = byOutcome.get(outcome) ?? [];
      ids.push(id);
      byOutcome.set(outcome, ids);
    }
    for (const [outcome, ids] of byOutcome) await change("torrent-set", { ids, labels: commaList(outcome) });
  }
  openDialog(
    <TextDialog
      title="Labels"
      subject={subjectOf(torrents)}
      label="Labels"
      first={shared.join(", ")}
      mayBeEmpty
      hint="With commas between them. A label gathers torrents in the side bar."
      verb="Save"
      action={relabel}
    />,
  );
}

export function menuOf(torrents: Torrent[]) {
  const selection = selectionOf(torrents);
  const only = torrents.length === 1 && torrents.every(hasDetails) ? torrents[0] : undefined;
  const item = (applies: boolean, label: string, glyph: Glyph, action: Action) => applies && { label, glyph, action };
  const isAnyRunning = !torrents.every(isStopped);
  return [
    item(torrents.some(isStopped), "Resume", "play", () => change("torrent-start", selection)),
    item(isAnyRunning, "Pause", "pause", () => change("torrent-stop", selection)),
    item(
      torrents.some(({ state }) => state === "queued"),
      "Start now, ahead of the queue",
      "up",
      () => change("torrent-start-now", selection),
    ),
    item(true, "Budget, price and limits…", "settings", () => openOptions(torrents)),
    item(true, "Labels…", "label", () => editLabels(torrents)),
    item(true, "Move files…", "folder", () => move(torrents)),
    item(true, "Copy magnet link", "link", () => copyLinks(torrents)),
    item(only !== undefined, "Save torrent file", "save", () => only && saveTorrentFile(only.id)),
    item(
      only?.mode === "paid" && only.state === "seeding",
      "Publish in the catalogue…",
      "compass",
      () => only && editEntry(only.hashString, only.name),
    ),
    item(torrents.some(hasDetails), "Recheck", "recheck", () => change("torrent-verify", selection)),
    item(isAnyRunning, "Ask trackers for peers", "search", () => change("torrent-reannounce", selection)),
    item(true, "Remove…", "trash", () => remove(torrents)),
  ];
}

export function TorrentButtons({ torrents }: { torrents: Torrent[] }) {
  const isNone = torrents.length === 0;
  return (
    <>
      <Button
        label="Resume"
        glyph="play"
        look="tool"
        disabled={!torrents.some(isStopped)}
        action={() => change("torrent-start", selectionOf(torrents))}
      />
      <Button
        label="Pause"
        glyph="pause"
        look="tool"
        disabled={torrents.every(isStopped)}
        action={() => change("torrent-stop", selectionOf(torrents))}
      />
      <Button label="Remove…" glyph="trash" look="tool" disabled={isNone} action={() => remove(torrents)} />
      <MenuButton label="More actions" disabled={isNone} items={() => menuOf(torrents)} />
    </>
  );
}
