import { useState } from "preact/hooks";
import { call, type Reply } from "../api/client";
import { sentence } from "../look/words";
import { Dialog, openDialog } from "../widgets/dialog";
import { Copyable, saveFrom } from "../widgets/handing";
import { Hint, Notice } from "../widgets/parts";

type FileLink = Reply<"torrent-file-link">;

export const isPlayable = (name: string) =>
  /\.(mp4|m4v|mkv|webm|mov|avi|ogv|ts|mp3|m4a|m4b|aac|flac|ogg|opus|wav)$/i.test(name);

const urlOf = (link: FileLink) => new URL(`.${link.path}`, location.href).href;

function Player({ link }: { link: FileLink }) {
  const [hasFailed, setFailed] = useState(false);
  const media = { src: urlOf(link), controls: true, autoplay: true, onError: () => setFailed(true) };
  return (
    <Dialog title="Play" subject={link.name} verb="Close" isWide>
      {link.notice && <Notice tone="warning">{sentence(link.notice)}</Notice>}
      {hasFailed ? (
        <Notice tone="warning">
          This browser cannot play the file. Open the link below in a player, such as VLC or mpv.
        </Notice>
      ) : link.type.startsWith("audio/") ? (
        <audio {...media} />
      ) : (
        <video {...media} playsInline />
      )}
      <Copyable label="Link for a player" text={urlOf(link)} />
      <Hint>Whoever has this link can read this one file, without a password.</Hint>
    </Dialog>
  );
}

/** Without a file, the daemon chooses the main one. */
export async function play(id: number, file?: number) {
  openDialog(<Player link={await call("torrent-file-link", { ids: [id], file })} />);
}

export async function saveFile(id: number, file?: number) {
  const link = await call("torrent-file-link", { ids: [id], file });
  saveFrom(urlOf(link), link.name.slice(link.name.lastIndexOf("/") + 1));
}
