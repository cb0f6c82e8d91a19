import { randomBytes } from "node:crypto";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Page } from "playwright-core";
import type { Daemon } from "./daemon";

/** Alice is a member. Bob's daemon is new, and the page is his. Each test goes on where the last ended. */
export interface Scene {
  bank: string;
  alice: Daemon;
  bob: Daemon;
  page: Page;
  /** A folder for files. */
  scratch: string;
  /** Another program's site on the same host, and the last cookies that the browser sent it. */
  neighbour: { url: string; cookies: string; pages: Map<string, string> };
  faults: string[];
}

export type Story = [name: string, run: (scene: Scene) => Promise<void>];

export const button = (page: Page, name: string) => page.getByRole("button", { name, exact: true });
export const dialog = (page: Page, name: string) => page.getByRole("dialog", { name, exact: true });
export const row = (page: Page, name: string) =>
  page.getByRole("listbox").getByRole("option").filter({ hasText: name });
export const tab = (page: Page, name: string) => page.getByRole("tab", { name });
export const place = (page: Page, name: string) =>
  page.getByRole("navigation", { name: "Views" }).getByRole("link", { name: new RegExp(`^${name}\\b`) });

/** Writes a sound file of noise. */
export function writeSound(scene: Scene, name: string, mebibytes: number) {
  const file = randomBytes(mebibytes * 2 ** 20);
  file.write("RIFF....WAVEfmt ", "latin1");
  file.writeUInt32LE(file.length - 8, 4);
  // 16 bytes of format: PCM, one channel, 8000 samples and bytes a second, 8 bits.
  [16, 0x10001, 8000, 8000, 0x80001].forEach((word, index) => file.writeUInt32LE(word, 16 + 4 * index));
  file.write("data", 36, "latin1");
  file.writeUInt32LE(file.length - 44, 40);
  const path = join(scene.scratch, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, file);
  return path;
}
