// Drives the page in Chromium. tests/web/browser_test.cpp starts the bank and the daemons, and names them.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { test } from "node:test";
import { openPage, startChromium, wide } from "./browser";
import { Daemon, fromEnvironment } from "./daemon";
import { dailyUse } from "./daily_stories";
import { leaving, loggingIn } from "./login_stories";
import { trading } from "./money_stories";
import type { Scene } from "./scene";

test("the web page", async (suite) => {
  const neighbour = { url: "", cookies: "", pages: new Map<string, string>() };
  const server = createServer((request, response) => {
    neighbour.cookies = request.headers.cookie ?? "";
    response.setHeader("Content-Type", "text/html").end(neighbour.pages.get(request.url ?? ""));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  neighbour.url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/`;

  const browser = await startChromium();
  suite.after(() => browser.close());
  const faults: string[] = [];
  const bob = await Daemon.in(fromEnvironment("QUID_BOB"));
  const scene: Scene = {
    bank: fromEnvironment("QUID_BANK"),
    alice: await Daemon.in(fromEnvironment("QUID_ALICE")),
    bob,
    page: await openPage(await browser.newContext({ viewport: wide }), bob, faults),
    scratch: fromEnvironment("QUID_SCRATCH"),
    neighbour,
    faults,
  };

  for (const [name, run] of [...loggingIn, ...trading, ...dailyUse, ...leaving]) {
    const outcome = { hasPassed: false };
    await suite.test(name, async () => {
      await run(scene);
      assert.deepEqual(faults, []);
      outcome.hasPassed = true;
    });
    if (!outcome.hasPassed) {
      // The rest would only wait for what this one was to leave behind.
      console.log(faults.join("\n"), await scene.page.locator("body").innerText());
      return;
    }
  }
});
