// The ways in for a torrent: the dialog, a drop and a paste.
import { useEffect, useRef, useState } from "preact/hooks";
import { change } from "../api/client";
import { countText, plain } from "../look/words";
import { type Mirror, useMirror } from "../state/mirror";
import { go } from "../state/route";
import { GiftReceiving } from "../wallet/gifts";
import { Joining } from "../wallet/joining";
import { Dialog, isDialogOpen, openDialog } from "../widgets/dialog";
import { Button, Hint } from "../widgets/parts";
import { attempt, tell } from "../widgets/toasts";
import { examineAll, linksIn, type Offer } from "./candidates";
import { ReviewMany, ReviewOne } from "./review";

/** Opens the dialog that fits. Throws if the only offer is of no use. */
export async function review(offers: Offer[], mirror: Mirror) {
  if (typeof offers[0] === "string" && /^\W?quid:\/\//i.test(offers[0])) {
    // A mail program may have wrapped it.
    const link = offers.filter((offer) => typeof offer === "string").join("");
    openDialog(mirror.wallet.member ? <GiftReceiving link={link} /> : <Joining link={link} />);
    return;
  }
  const { candidates, refusals } = await examineAll(offers, mirror);
  const [only] = candidates;
  if (candidates.length + refusals.length > 1) {
    openDialog(<ReviewMany candidates={candidates} refusals={refusals} />);
  } else if (!only) {
    throw new Error(refusals[0]?.problem ?? "paste a link, or choose a torrent file");
  } else if (only.inspection.duplicate) {
    // It gains any new trackers and peers, and keeps its choices.
    const reply = await change("torrent-add", { ...only.source, budget: 0, paused: false });
    tell(`“${plain(only.name)}” is already in the list.`);
    go("torrents", { show: reply["torrent-duplicate"]?.hashString });
  } else {
    openDialog(<ReviewOne candidate={only} />);
  }
}

export function Adding() {
  const mirror = useMirror();
  const [text, setText] = useState("");
  const [files, setFiles] = useState<File[]>([]);
  const chooser = useRef<HTMLInputElement>(null);

  function take(chosen: FileList | null | undefined) {
    setFiles([...(chosen ?? [])]);
    // The form must have the files before it is submitted.
    setTimeout(() => chooser.current?.form?.requestSubmit());
  }

  return (
    <Dialog title="Add torrents" verb="Continue" action={() => review([...linksIn(text), ...files], mirror)}>
      <textarea
        rows={4}
        autofocus
        spellcheck={false}
        aria-label="Links"
        value={text}
        placeholder="Magnet links, hashes from the catalogue, or web addresses of torrent files. One on each line."
        onInput={(event) => {
          setText(event.currentTarget.value);
          setFiles([]);
        }}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey) return;
          event.preventDefault();
          event.currentTarget.form?.requestSubmit();
        }}
      />
      <div class="drop" onDrop={(event) => take(event.dataTransfer?.files)}>
        <input ref={chooser} type="file" multiple hidden onChange={(event) => take(event.currentTarget.files)} />
        <Button label="Choose torrent files…" glyph="file" action={() => chooser.current?.click()} />
        <Hint>{files.length > 0 ? `${countText(files.length, "file")} chosen` : "Or drop them here."}</Hint>
      </div>
    </Dialog>
  );
}

/** Takes what is dropped or pasted anywhere on the page. */
export function useIntake() {
  const mirror = useRef(useMirror());
  mirror.current = useMirror();
  useEffect(() => {
    function take(data: DataTransfer | null) {
      if (!data || isDialogOpen()) return;
      const text = data.getData("text/plain").trim();
      const isLink = /^(magnet:|https?:\/\/|quid:\/\/|[0-9a-f]{40}$)/i.test(text);
      const offers = data.files.length > 0 ? [...data.files] : isLink ? linksIn(text) : [];
      if (offers.length > 0) attempt(() => review(offers, mirror.current));
    }
    const isInField = (event: Event) => event.target instanceof Element && event.target.matches("input, textarea");
    const stop = new AbortController();
    document.addEventListener("dragover", (event) => event.preventDefault(), stop);
    document.addEventListener(
      "drop",
      (event) => {
        if (isInField(event) && !event.dataTransfer?.files.length) return;
        event.preventDefault();
        take(event.dataTransfer);
      },
      stop,
    );
    document.addEventListener(
      "paste",
      (event) => {
        if (!isInField(event)) take(event.clipboardData);
      },
      stop,
    );
    return () => stop.abort();
  }, []);
}
