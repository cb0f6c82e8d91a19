// How soon the page shows 5,000 torrents, and how much of it there is to fetch.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright-core";
import { logIn, openPage, startChromium, wide } from "../tests/browser";
import { Daemon, eventually, fromEnvironment, madeUpTorrent } from "../tests/daemon";

const torrentCount = 5000;

/** Runs in the page, before its own script. Marks the end of the first frame that has all torrents in its list. */
function markWhenShown(count: number) {
  const observer = new MutationObserver(() => {
    if (!document.querySelector(`[aria-setsize="${count}"]`)) return;
    observer.disconnect();
    requestAnimationFrame(() => setTimeout(() => (document.body.dataset.shown = String(performance.now()))));
  });
  observer.observe(document, { childList: true, subtree: true });
}

/** Runs in the page. */
function fetchedBytes() {
  const entries = [
    ...performance.getEntriesByType("navigation"),
    ...performance.getEntriesByType("resource"),
  ] as PerformanceResourceTiming[];
  const sizes = (isApi: boolean) =>
    entries.filter(({ name }) => name.endsWith("/rpc") === isApi).map((entry) => entry.encodedBodySize);
  return { page: sizes(false).reduce((sum, size) => sum + size), list: Math.max(...sizes(true)) };
}

async function measure(page: Page) {
  await page.addInitScript(markWhenShown, torrentCount);
  const devTools = await page.context().newCDPSession(page);
  const times: number[] = [];
  for (let run = 0; run < 7; run++) {
    await devTools.send("Network.clearBrowserCache");
    await page.reload();
    times.push(Math.round(Number(await page.locator("body[data-shown]").getAttribute("data-shown"))));
  }
  const bytes = await page.evaluate(fetchedBytes);
  times.sort((a, b) => a - b);
  console.log(`${torrentCount} torrents are shown after ${times[3] ?? 0} ms (the median of ${times.join(", ")})`);
  console.log(
    `The page is ${(bytes.page / 1000).toFixed(1)} kB compressed, and the list ${(bytes.list / 1000).toFixed(1)} kB`,
  );
}

const home = mkdtempSync(join(tmpdir(), "quid-page-"));
const folder = join(home, "state");
const program = spawn(fromEnvironment("QUID"), ["daemon", "--isolated", "--dir", folder], {
  stdio: "ignore",
  env: { ...process.env, HOME: home },
});
try {
  await eventually("the daemon answers", () =>
    Daemon.in(folder).then(
      () => true,
      () => false,
    ),
  );
  const daemon = await Daemon.in(folder);
  console.log(`Adding ${torrentCount} torrents`);
  for (let number = 0; number < torrentCount; number++) {
    // The names are out of order, so that the page has to sort them.
    const name = `Recording ${(number * 7919) % torrentCount} of the long series.flac`;
    await daemon.call("torrent-add", {
      metainfo: madeUpTorrent(name).toString("base64"),
      paused: true,
      labels: [`shelf ${number % 8}`],
    });
  }
  await sleep(5000);
  const browser = await startChromium();
  const page = await openPage(await browser.newContext({ viewport: wide }), daemon, []);
  await logIn(page, daemon.remote.password);
  await page.getByRole("listbox").waitFor();
  await measure(page);
  await browser.close();
} finally {
  if (program.kill()) await once(program, "exit");
  rmSync(home, { recursive: true });
}
