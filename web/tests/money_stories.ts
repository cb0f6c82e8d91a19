import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { checkView } from "./browser";
import { eventually, quid } from "./daemon";
import { button, dialog, place, row, type Scene, type Story, tab, writeSound } from "./scene";

const description = "Recorded at dawn. <img src=x onerror=alert(1)> & nothing else.";

/** Alice seeds it at the standard price, at which a MiB costs a credit. */
async function sell({ alice }: Scene, path: string) {
  await quid(alice.folder, "create", path, "--output", `${path}.torrent`);
  return `${path}.torrent`;
}

/** Each lot's price is rounded up, so the sum may lie anywhere from the cost to the budget. */
async function awaitPayment({ bob }: Scene, name: string, cost: number, budget: number) {
  await eventually(`${name} is paid for`, async () => Number(await bob.field(name, "spent")) >= cost);
  await bob.awaitField(name, "state", "seeding");
  assert.ok(Number(await bob.field(name, "spent")) <= budget);
}

async function shownBudget({ page }: Scene) {
  return parseInt(await page.getByRole("group", { name: "The most it can cost" }).locator("strong").innerText());
}

export const trading: Story[] = [
  [
    "a newcomer joins with an invite, and is shown the recovery phrase",
    async ({ page, bank, bob }) => {
      await place(page, "Wallet").click();
      await button(page, "Join a community…").waitFor();
      await checkView(page, "no-wallet");
      await button(page, "Join a community…").click();
      await page.getByLabel("Invite link").fill("quid://nonsense");
      await page.keyboard.press("Enter");
      await dialog(page, "Join a community").getByRole("alert").waitFor();
      await checkView(page, "join");
      await page.getByLabel("Invite link").fill(await quid(bank, "bank", "invite", "--credit", "500"));
      await page.keyboard.press("Enter");
      await dialog(page, "Your recovery phrase").waitFor();
      const words = await page.getByRole("list", { name: "Recovery phrase" }).getByRole("listitem").allTextContents();
      assert.equal(words.join(" "), (await bob.call("wallet-phrase")).phrase);
      await checkView(page, "phrase");
      await page.keyboard.press("Enter");
      await place(page, "Wallet").getByText("500 credits").waitFor();
    },
  ],

  [
    "an entry is found, its cost is shown, and that is what is paid",
    async (scene) => {
      const { page, alice, bob, bank } = scene;
      for (const [name, size, text] of [
        ["Birdsong of the north.wav", 3, description],
        ["String quartet, live.wav", 1, ""],
      ] as const) {
        await sell(scene, writeSound(scene, name, size));
        await alice.call("catalogue-publish", {
          hash: await alice.field(name, "hashString"),
          description: text,
          tags: ["sound", "nature"],
        });
      }
      await quid(bank, "bank", "notice", "Welcome! Please keep seeding what you download.");
      await eventually("Bob has the catalogue", async () => (await bob.call("catalogue-refresh")).entries === 2);
      await place(page, "Browse").click();
      await page.getByRole("link", { name: "Birdsong" }).waitFor();
      await checkView(page, "browse");
      await page.getByLabel("Search the catalogue").fill("birds");
      await page.getByRole("link", { name: "String quartet" }).waitFor({ state: "detached" });
      await page.getByRole("link", { name: "Birdsong" }).click();
      await page.getByText(description).waitFor();
      await checkView(page, "entry");

      await button(page, "Download…").click();
      await page.getByRole("group", { name: "Cost", exact: true }).getByText("3 credits", { exact: true }).waitFor();
      await checkView(page, "add-entry");
      const budget = await shownBudget(scene);
      assert.equal(await bob.field("Birdsong of the north.wav", "id"), undefined);
      await button(page, "Download").click();
      await button(page, "Show in my torrents").click();
      await row(page, "Birdsong").getByText("Seeding").waitFor();
      await awaitPayment(scene, "Birdsong of the north.wav", 3, budget);
    },
  ],

  [
    "a link of unknown cost spends nothing until the user has agreed",
    async (scene) => {
      const { page, alice, bob } = scene;
      const name = "Harbour at night.wav";
      await sell(scene, writeSound(scene, name, 2));
      await button(page, "Add").click();
      await page.getByLabel("Links").fill(String(await alice.field(name, "magnetLink")));
      await checkView(page, "add");
      await page.keyboard.press("Enter");
      await page.getByText("its size are not known yet").waitFor();
      await page.keyboard.press("Enter");
      await row(page, name).getByText("Needs your go-ahead").waitFor();
      await button(page, "See the cost…").waitFor();
      await checkView(page, "waiting");
      assert.equal(await bob.field(name, "spent"), 0);

      await button(page, "See the cost…").click();
      await page.getByRole("group", { name: "Cost", exact: true }).getByText("2 credits", { exact: true }).waitFor();
      await checkView(page, "approval");
      const budget = await shownBudget(scene);
      await button(page, "Download").click();
      await awaitPayment(scene, name, 2, budget);
    },
  ],

  [
    "ticking another file asks about its cost, and the download then ends whole",
    async (scene) => {
      const { page, bob } = scene;
      const name = "Astronomy lectures";
      const first = writeSound(scene, `${name}/1 The sky.wav`, 1);
      writeSound(scene, `${name}/2 The planets.wav`, 8);
      await button(page, "Add").click();
      await page.locator("input[type=file]").setInputFiles(await sell(scene, dirname(first)));
      const cost = page.getByRole("group", { name: "Cost", exact: true });
      await cost.getByText("9 credits", { exact: true }).waitFor();
      await page.getByRole("checkbox", { name: "2 The planets.wav" }).click();
      await cost.getByText("1 credit", { exact: true }).waitFor();
      await dialog(page, "Add torrent").getByLabel("Budget").fill("4");
      await page.getByLabel("Labels").fill("science, sound");
      await checkView(page, "add-files");
      await button(page, "Download").click();
      await awaitPayment(scene, name, 1, 4);
      assert.deepEqual(await bob.field(name, "wanted"), [1, 0]);

      await tab(page, "Files").click();
      const tick = page.getByRole("checkbox", { name: "2 The planets.wav" });
      await tick.click();
      await cost.getByText("8 credits", { exact: true }).waitFor();
      await checkView(page, "more-files");
      const budget = await shownBudget(scene);
      await button(page, "Cancel").click();
      assert.equal(await tick.isChecked(), false);
      assert.deepEqual(await bob.field(name, "wanted"), [1, 0]);
      await tick.click();
      await button(page, "Download").click();
      await awaitPayment(scene, name, 9, 4 + budget);
      await page.getByRole("listitem").filter({ has: tick }).getByText("100%").waitFor();
      await checkView(page, "files");
    },
  ],

  [
    "a file plays, and is saved to the device",
    async ({ page, scratch }) => {
      await button(page, "Play 1 The sky.wav").click();
      const duration = () => page.locator("audio").evaluate((audio: HTMLAudioElement) => audio.duration);
      await eventually(
        "the browser has read it",
        async () => Math.round(await duration()) === Math.round(2 ** 20 / 8000),
      );
      await checkView(page, "play");
      await page.keyboard.press("Escape");

      await button(page, "Actions for 2 The planets.wav").click();
      const [download] = await Promise.all([
        page.waitForEvent("download"),
        page.getByRole("menuitem", { name: "Save to this device" }).click(),
      ]);
      assert.ok(
        readFileSync(await download.path()).equals(readFileSync(join(scratch, "Astronomy lectures/2 The planets.wav"))),
      );
    },
  ],

  [
    "a file is shared, published and withdrawn",
    async (scene) => {
      const { page, alice } = scene;
      const listed = async () => {
        await alice.call("catalogue-refresh");
        return (await alice.call<{ entries: { price: number }[] }>("catalogue-search", { words: "islands" })).entries;
      };
      await button(page, "Share").click();
      await page.getByLabel("File or folder").fill(writeSound(scene, "Folk songs.wav", 1));
      await page.getByRole("spinbutton", { name: "Price" }).fill("2048");
      await page.getByLabel("Publish it in the catalogue").check();
      await page.getByLabel("Description").fill("From the islands");
      await checkView(page, "share");
      await dialog(page, "Share files").getByRole("button", { name: "Share" }).click();
      await page.getByText("It is in the catalogue.").waitFor();
      await checkView(page, "shared");
      await button(page, "Done").click();
      await eventually("Alice finds it", async () => (await listed())[0]?.price === 2048);

      await place(page, "Browse").click();
      await page.getByRole("link", { name: "Folk songs" }).click();
      await page.getByRole("region", { name: "Entry" }).getByText("Folk songs.wav").waitFor();
      await button(page, "Withdraw…").click();
      await button(page, "Withdraw").click();
      await eventually("it is gone", async () => (await listed()).length === 0);
    },
  ],

  [
    "the wallet shows the purchases, and sends a gift",
    async ({ page, alice, bob }) => {
      await place(page, "Wallet").click();
      await page.getByRole("row", { name: "Birdsong" }).getByText(/^−\d$/).first().waitFor();
      await eventually("the balance is the daemon's", async () => {
        const { total } = await bob.call<{ total: number }>("wallet-get");
        return total < 500 && page.getByRole("region", { name: "Balance" }).getByText(`${total} credits`).isVisible();
      });
      await checkView(page, "wallet");
      await button(page, "Send a gift…").click();
      await page.getByLabel("Amount").fill("16");
      await checkView(page, "gift");
      await page.keyboard.press("Enter");
      const link = await page.getByLabel("Gift link").inputValue();
      await button(page, "Done").click();
      await tab(page, "Gifts").click();
      await page.getByText("Not received yet").waitFor();
      await checkView(page, "gifts");
      assert.deepEqual(await alice.call("wallet-receive", { link }), { amount: 16 });
      await button(page, "Ask the bank which have been received").click();
      await page.getByRole("cell", { name: "Received", exact: true }).waitFor();
      await tab(page, "Banned peers").click();
      await page.getByText("No peer is banned.").waitFor();
    },
  ],
];
