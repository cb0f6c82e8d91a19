import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, request } from "node:http";
import type { AddressInfo } from "node:net";
import { checkView, findFlaws, logIn, openPage } from "./browser";
import { button, type Story } from "./scene";

export const loggingIn: Story[] = [
  [
    "a wrong password is refused, and the right one lasts over a reload",
    async ({ page, bob }) => {
      await logIn(page, "open sesame");
      await page.getByRole("alert").getByText("The user or password is wrong.").waitFor();
      await checkView(page, "login");
      await logIn(page, `${bob.remote.password} `);
      await page.getByText("No torrents yet").waitFor();
      await page.reload();
      await page.getByText("No torrents yet").waitFor();
      await checkView(page, "no-torrents");
      assert.equal(await page.evaluate(() => document.cookie), "");
    },
  ],

  [
    "two daemons on one host keep their logins apart",
    async ({ page, alice, faults }) => {
      const other = await openPage(page.context(), alice, faults);
      await logIn(other, alice.remote.password);
      await button(other, "Log out").click();
      await other.getByLabel("Password").waitFor();
      await other.close();
      await page.reload();
      await page.getByText("No torrents yet").waitFor();
    },
  ],

  [
    "another program on the host gets the cookie, and can do nothing with it",
    async ({ page, bob, neighbour, faults }) => {
      const body = JSON.stringify({ method: "session-set", arguments: { "daily-cap": 7 } });
      const visit = await page.context().newPage();
      await visit.goto(neighbour.url);
      assert.match(neighbour.cookies, /quid-session-\d+=\w+/);
      const headers = { Cookie: neighbour.cookies, "X-Quid-Page": "0".repeat(32) };
      assert.equal((await fetch(bob.remote.url, { method: "POST", headers, body })).status, 401);

      const token = await page.evaluate(() => localStorage.getItem("token /") ?? "");
      const forged = await visit.evaluate(
        ({ url, body, token }) =>
          fetch(url, { method: "POST", body, credentials: "include", headers: { "X-Quid-Page": token } }).then(
            () => "sent",
            () => "stopped",
          ),
        { url: bob.remote.url, body, token },
      );
      assert.equal(forged, "stopped");
      assert.equal((await bob.call("session-get"))["daily-cap"], null);

      neighbour.pages.set("/framed", `<iframe src="${bob.remote.page}"></iframe>`);
      await visit.goto(`${neighbour.url}framed`);
      assert.doesNotMatch(visit.frames()[1]?.url() ?? "", /^http/);
      await visit.close();
      assert.deepEqual(faults, []);
    },
  ],

  [
    "the page works behind a proxy, under a path and another port",
    async ({ page, bob }) => {
      const proxy = createServer((incoming, response) => {
        if (!incoming.url?.startsWith("/quid/")) {
          response.writeHead(404).end();
          return;
        }
        const target = new URL(incoming.url.replace("/quid/", "./"), bob.remote.page);
        const options = { method: incoming.method, headers: { ...incoming.headers, host: target.host } };
        const onward = request(target, options, (answer) =>
          answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)),
        );
        incoming.pipe(onward.on("error", () => response.destroy()));
      });
      await once(proxy.listen(0, "127.0.0.1").unref(), "listening");
      const visit = await page.context().newPage();
      await visit.goto(`http://127.0.0.1:${(proxy.address() as AddressInfo).port}/quid/`);
      await logIn(visit, bob.remote.password);
      await visit.getByText("No torrents yet").waitFor();
      await visit.close();
    },
  ],

  [
    "the policy refuses markup, and the check of views finds what it looks for",
    async ({ page, bob }) => {
      const other = await openPage(page.context(), bob, []);
      await other.getByText("No torrents yet").waitFor();
      await assert.rejects(
        other.evaluate(() => (document.body.innerHTML = "<b>markup</b>")),
        /TrustedHTML/,
      );
      await other.evaluate(() => {
        const [nameless, broad] = [document.createElement("button"), document.createElement("p")];
        Object.assign(broad, { textContent: "NaN credits" }).style.width = "3000px";
        document.body.append(nameless, broad);
      });
      assert.match((await other.evaluate(findFlaws)).join(), /no name.*off the screen.*NaN credits/);
      await other.close();
    },
  ],
];

export const leaving: Story[] = [
  [
    "the page says when the daemon does not answer, and recovers",
    async ({ page }) => {
      await page.context().setOffline(true);
      await page.getByRole("alert").getByText("The daemon does not answer.").first().waitFor();
      await checkView(page, "offline");
      await page.context().setOffline(false);
      await page.getByText("Connected to").waitFor();
    },
  ],

  [
    "a session that has ended leads to the login",
    async ({ page }) => {
      await page.context().clearCookies();
      await page.getByLabel("Password").waitFor();
    },
  ],
];
