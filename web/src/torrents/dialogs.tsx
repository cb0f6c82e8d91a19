// The questions before something is done to a torrent's files.
import { change } from "../api/client";
import type { Torrent } from "../api/torrents";
import { countText, creditsText, sizeText } from "../look/words";
import { Dialog } from "../widgets/dialog";
import { Flag, Radios, TextField, useBound } from "../widgets/fields";
import { Hint, Notice } from "../widgets/parts";
import { tell } from "../widgets/toasts";

export const selectionOf = (torrents: Torrent[]) => ({ ids: torrents.map(({ id }) => id) });

export const subjectOf = (torrents: Torrent[]) =>
  torrents.length === 1 ? torrents[0]?.name : countText(torrents.length, "torrent");

export function Removal({ torrents }: { torrents: Torrent[] }) {
  const deletes = useBound(false);
  const bytes = torrents.reduce((sum, torrent) => sum + torrent.percentDone * torrent.sizeWhenDone, 0);
  const spent = torrents.reduce((sum, torrent) => sum + torrent.spent, 0);
  async function remove() {
    const { keptFiles } = await change("torrent-remove", {
      ...selectionOf(torrents),
      "delete-local-data": deletes.value,
    });
    if (keptFiles?.length) tell(`Quid has kept ${countText(keptFiles.length, "file")} that it may not delete.`, true);
  }
  return (
    <Dialog
      title="Remove"
      subject={subjectOf(torrents)}
      verb={deletes.value ? "Remove and delete" : "Remove"}
      action={remove}
      isDangerous
    >
      <Flag label="Also delete the files" bound={deletes} />
      {deletes.value ? (
        <Notice tone="danger">
          {sizeText(bytes)} will be deleted for good, and not put in the trash.
          {spent > 0 && ` You paid ${creditsText(spent)} for these files.`}
        </Notice>
      ) : (
        <Hint>Sharing stops. The files stay on the disk.</Hint>
      )}
    </Dialog>
  );
}

export function Moving(props: { torrents: Torrent[]; folder: string }) {
  const folder = useBound(props.folder);
  const moves = useBound(!props.torrents.some(({ waitReason }) => waitReason === "data-missing"));
  const apply = () =>
    change("torrent-set-location", {
      ...selectionOf(props.torrents),
      location: folder.value.trim(),
      move: moves.value,
    });
  return (
    <Dialog title="Move files" subject={subjectOf(props.torrents)} verb="Apply" action={apply}>
      <TextField label="New folder" bound={folder} required autofocus />
      <Radios
        label="The files"
        bound={moves}
        options={[
          [true, "Move the files to this folder"],
          [false, "The files are already there"],
        ]}
      />
    </Dialog>
  );
}

export function Replacing({ torrent }: { torrent: Torrent }) {
  return (
    <Dialog
      title="Replace the file"
      subject={torrent.name}
      verb="Overwrite"
      isDangerous
      action={() => change("torrent-replace", { ids: [torrent.id] })}
    >
      <Notice tone="danger">
        Whatever differs from the torrent is overwritten, such as changes that you made. This cannot be undone.
      </Notice>
    </Dialog>
  );
}
