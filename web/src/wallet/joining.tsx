// Getting an account, and the phrase that brings it back.
import { change } from "../api/client";
import type { Recovery } from "../api/community";
import { go } from "../state/route";
import { Dialog, openDialog } from "../widgets/dialog";
import { TextField, useBound } from "../widgets/fields";
import { Copyable, save } from "../widgets/handing";
import { Button, Hint, Notice } from "../widgets/parts";

export function Phrase({ recovery }: { recovery: Recovery }) {
  const phrase = recovery.new_phrase ?? recovery.phrase;
  const saveBoth = () =>
    save(`Quid recovery phrase: ${phrase}\nCommunity link: ${recovery.link}\n`, "quid-recovery.txt");
  return (
    <Dialog
      title="Your recovery phrase"
      verb="Done"
      isWide
      extras={<Button label="Save to a file" glyph="save" action={saveBoth} />}
    >
      <p>
        If the daemon's disk is lost, only these words and the link bring your credits back. Keep both in a safe place.
        Whoever has them can spend your credits.
      </p>
      <ol class="phrase" aria-label="Recovery phrase">
        {phrase.split(" ").map((word, index) => (
          <li key={index}>{word}</li>
        ))}
      </ol>
      {recovery.new_phrase && (
        <Notice tone="warning">
          This is your new phrase. Until the account has moved to it, keep the old one too: {recovery.phrase}
        </Notice>
      )}
      <Hint>Your community's link</Hint>
      <Copyable label="Community link" text={recovery.link} />
    </Dialog>
  );
}

export function Joining(props: { link?: string }) {
  const link = useBound(props.link ?? "");
  async function join() {
    const recovery = await change("wallet-join", { link: link.value });
    go("wallet");
    if (recovery.phrase) openDialog(<Phrase recovery={recovery} />);
  }
  return (
    <Dialog title="Join a community" verb="Join" action={join}>
      <p>You need an invite from the person who runs it, or from a member.</p>
      <TextField label="Invite link" bound={link} placeholder="quid://…" required autofocus />
      <Hint>To share another machine's account, paste the link that it made for that.</Hint>
    </Dialog>
  );
}

export function Restoring() {
  const link = useBound("");
  const phrase = useBound("");
  return (
    <Dialog
      title="Restore your wallet"
      verb="Restore"
      isWide
      action={() => change("wallet-restore", { link: link.value, phrase: phrase.value })}
    >
      <p>
        Your credits come to this daemon. Some may be on hold for a while. Stop using the wallet on the old machine.
      </p>
      <TextField
        label="Community link"
        bound={link}
        placeholder="The one kept with the phrase, or your old invite"
        required
        autofocus
      />
      <TextField label="Recovery phrase" bound={phrase} placeholder="Ten words of five letters" required />
    </Dialog>
  );
}
