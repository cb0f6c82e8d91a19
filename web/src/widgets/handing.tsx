// Ways for a text or a file to leave the page.
import { Button } from "./parts";
import { tell } from "./toasts";

export async function copy(text: string) {
  if (!isSecureContext) throw new Error("the browser lets a page copy only over https");
  await navigator.clipboard.writeText(text);
  tell("Copied.");
}

export function saveFrom(url: string, name: string) {
  Object.assign(document.createElement("a"), { href: url, download: name }).click();
}

export function save(contents: BlobPart, name: string) {
  const url = URL.createObjectURL(new Blob([contents], { type: "application/octet-stream" }));
  saveFrom(url, name);
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

export function Copyable({ label, text }: { label: string; text: string }) {
  return (
    <div class="copyable">
      <input readOnly aria-label={label} value={text} onFocus={(event) => event.currentTarget.select()} />
      <Button label="Copy" glyph="copy" action={() => copy(text)} />
    </div>
  );
}
