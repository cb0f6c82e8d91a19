// Making a torrent of files that lie on the daemon's machine.
import { useEffect, useRef, useState } from "preact/hooks";
import { call, change } from "../api/client";
import type { Created } from "../api/torrents";
import { publicationText, publishingTerms } from "../community/publishing";
import { commaList, complaint, countText, plain, priceText, sentence } from "../look/words";
import { useMirror } from "../state/mirror";
import { saveTorrentFile } from "../torrents/actions";
import { Dialog, openDialog } from "../widgets/dialog";
import { Flag, NumberField, price, Radios, Section, TextField, useDraft } from "../widgets/fields";
import { Copyable } from "../widgets/handing";
import { Bar, Button, Hint, Notice } from "../widgets/parts";

const offers = [
  ["sell", "Sell it to my community"],
  ["treat", "Give it to members for free"],
  ["give", "Give it to everyone for free, as an ordinary torrent"],
] as const;

function Shared({ torrent, publication }: { torrent: Created; publication?: { text: string; worked: boolean } }) {
  const [leftOut, ...alsoLeftOut] = torrent.leftOut;
  return (
    <Dialog
      title={torrent.notice ? "Nobody can find it yet" : "You are sharing it"}
      subject={torrent.name}
      verb="Done"
      extras={<Button label="Save torrent file" glyph="save" action={() => saveTorrentFile(torrent.id)} />}
    >
      {torrent.notice && <Notice tone="warning">{sentence(torrent.notice)}</Notice>}
      {publication && <Notice tone={publication.worked ? "earned" : "warning"}>{publication.text}</Notice>}
      {leftOut && (
        <Notice tone="warning">
          Left out “{plain(leftOut.path)}”: {leftOut.reason}.
          {alsoLeftOut.length > 0 && ` Left out ${countText(alsoLeftOut.length, "more file")}.`}
        </Notice>
      )}
      <Hint>Pass on the magnet link or the torrent file. Your files stay in place.</Hint>
      <Copyable label="Magnet link" text={torrent.magnetLink} />
    </Dialog>
  );
}

export function Sharing() {
  const { wallet, facts } = useMirror();
  const { values, changes, field } = useDraft({
    path: "",
    offer: wallet.member ? "sell" : "give",
    price: facts["standard-price"],
    publishes: false,
    description: "",
    tags: "",
    trackers: "",
    isPrivate: false,
  });
  const isPublic = values.offer === "give";
  const [progress, setProgress] = useState<number>();
  const isOpen = useRef(true);
  useEffect(
    () => () => {
      isOpen.current = false;
    },
    [],
  );

  /** Closing the dialog ends the job. */
  async function follow(job: number) {
    while (isOpen.current) {
      const status = await call("torrent-create-status", { job });
      if (status.done) return status;
      setProgress(status.progress);
      await new Promise((resolve) => setTimeout(resolve, 250));
    }
    await call("torrent-create-cancel", { job });
    return undefined;
  }

  async function share() {
    const terms = isPublic
      ? { trackers: values.trackers.split(/[\s,]+/).filter(Boolean), private: values.isPrivate }
      : // A price that is not named follows the standard price.
        { price: values.offer === "treat" ? 0 : changes.price };
    const { job } = await change("torrent-create", { path: values.path.trim(), free: isPublic, ...terms });
    const torrent = await follow(job).finally(() => setProgress(undefined));
    if (!torrent) return;
    const entry = { hash: torrent.hashString, description: values.description.trim(), tags: commaList(values.tags) };
    const publication =
      values.publishes && !isPublic
        ? await change("catalogue-publish", entry).then(
            (published) => ({ text: publicationText(published), worked: true }),
            (error: unknown) => ({ text: `It is not in the catalogue. ${complaint(error)}`, worked: false }),
          )
        : undefined;
    openDialog(<Shared torrent={torrent} publication={publication} />);
  }

  return (
    <Dialog title="Share files" verb="Share" action={share} isWide>
      <TextField
        label="File or folder"
        bound={field("path")}
        placeholder="Its path on the daemon's machine"
        required
        autofocus
      />
      <Section title="Who gets it">
        <Radios label="Who gets it" bound={field("offer")} options={wallet.member ? offers : offers.slice(2)} />
        {values.offer === "sell" && <NumberField label="Price" bound={field("price")} range={price} />}
        <Hint>
          {wallet.member
            ? `The standard price is ${priceText(facts["standard-price"])}.`
            : "To sell files, or keep them among members, join a community in the wallet."}
        </Hint>
      </Section>
      {isPublic ? (
        <Section title="Optional">
          <TextField
            label="Trackers"
            bound={field("trackers")}
            required={values.isPrivate}
            placeholder="Announce URLs, with spaces between them"
          />
          <Flag label="Private: find peers only through these trackers" bound={field("isPrivate")} />
        </Section>
      ) : (
        <Section title="Catalogue">
          <Flag label="Publish it in the catalogue" bound={field("publishes")} />
          {values.publishes && (
            <>
              <TextField
                label="Description"
                bound={field("description")}
                rows={3}
                placeholder="What it is, for members who search"
              />
              <TextField
                label="Tags"
                bound={field("tags")}
                placeholder="With commas between them, as in: music, live"
              />
              <Hint>{publishingTerms}</Hint>
            </>
          )}
        </Section>
      )}
      {progress !== undefined && (
        <>
          <Hint>Reading your files…</Hint>
          <Bar share={progress} label="Reading your files" />
        </>
      )}
    </Dialog>
  );
}
