// A member's own entries in the catalogue.
import { findEntry } from "../adding/candidates";
import { call, change } from "../api/client";
import type { Entry, Published } from "../api/community";
import { commaList, plain, sentence } from "../look/words";
import { Dialog, openDialog } from "../widgets/dialog";
import { TextField, useDraft } from "../widgets/fields";
import { Hint } from "../widgets/parts";
import { tell } from "../widgets/toasts";

export const publishingTerms =
  "Every member can find it by its name and these words. Nobody is told your account, and you can withdraw the entry.";

export function publicationText({ awaits_approval, notice }: Published) {
  const outcome = awaits_approval
    ? "The entry appears in the catalogue once the operator approves it."
    : "It is in the catalogue.";
  return notice ? `${outcome} ${sentence(notice)}` : outcome;
}

function EntryEditor({ hash, name, entry }: { hash: string; name: string; entry?: Entry }) {
  const { values, field } = useDraft({
    name: entry?.name ?? name,
    description: entry?.description ?? "",
    tags: entry?.tags.join(", ") ?? "",
  });
  async function publish() {
    const published = await change("catalogue-publish", { hash, ...values, tags: commaList(values.tags) });
    tell(publicationText(published), published.notice !== undefined);
  }
  return (
    <Dialog
      title={entry ? "Edit the entry" : "Publish in the catalogue"}
      verb={entry ? "Save" : "Publish"}
      action={publish}
      isWide
    >
      <TextField label="Name" bound={field("name")} required />
      <TextField
        label="Description"
        bound={field("description")}
        rows={4}
        placeholder="What it is, for members who search"
      />
      <TextField label="Tags" bound={field("tags")} placeholder="With commas between them, as in: music, live" />
      <Hint>{publishingTerms}</Hint>
    </Dialog>
  );
}

/** Publishes the torrent, or edits its entry. */
export async function editEntry(hash: string, name: string) {
  // Words that await approval are newer than those in the catalogue.
  const pending = (await call("community-get", {})).pending.find((entry) => entry.hash === hash);
  const entry = pending ?? (await findEntry(hash));
  if (entry && !pending && !entry.ours)
    throw new Error(`another member has already published it, as “${plain(entry.name)}”`);
  openDialog(<EntryEditor hash={hash} name={name} entry={entry} />);
}

export function askToWithdraw({ hash, name }: Entry) {
  openDialog(
    <Dialog
      title="Withdraw the entry"
      subject={name}
      verb="Withdraw"
      isDangerous
      action={() => change("catalogue-withdraw", { hash })}
    >
      <p>
        It leaves the catalogue. The torrent and its files stay, and members who have its link can still download it.
      </p>
    </Dialog>,
  );
}
