import assert from "node:assert/strict";
import { checkView, phone, wide } from "./browser";
import { eventually, madeUpTorrent } from "./daemon";
import { button, dialog, place, row, type Story, tab } from "./scene";

const longName = `<b>Street map<b> ${"W".repeat(150)}.pbf`;
const torrentFile = (name: string, buffer: Buffer) => ({ name, mimeType: "application/x-bittorrent", buffer });

export const dailyUse: Story[] = [
  [
    "many torrents are added at once, and a bad one stops no other",
    async ({ page, bob }) => {
      await place(page, "All").click();
      await button(page, "Add").click();
      await page.getByLabel("Links").fill(`magnet:?xt=urn:btih:${"ab".repeat(20)}&dn=Weather+records\r\n\r\n`);
      await page
        .locator("input[type=file]")
        .setInputFiles([
          torrentFile("map.torrent", madeUpTorrent(longName)),
          torrentFile("letter.torrent", Buffer.from("Dear reader")),
          torrentFile("rescue.torrent", madeUpTorrent("rescue-system-amd64.iso")),
        ]);
      await page.getByText("“letter.torrent” is left out.").waitFor();
      await page.getByRole("row", { name: "Weather records" }).getByText("Not known yet").waitFor();
      await checkView(page, "add-many");
      await button(page, "Download 3 torrents").click();
      await dialog(page, "Add torrents").waitFor({ state: "detached" });
      await row(page, "<b>Street map<b>").waitFor();
      assert.equal(await bob.field("Weather records", "ownBudget"), 0);
      await checkView(page, "torrents");
    },
  ],

  [
    "details, limits and labels",
    async ({ page, bob }) => {
      const name = "rescue-system-amd64.iso";
      const hash = await bob.field(name, "hashString");
      await page.goto(`${bob.remote.page}#torrents?show=${String(hash)}`);
      await page.getByRole("heading", { name }).waitFor();
      for (const [title, text] of [
        ["Peers", "No peer is connected."],
        ["Trackers", "has no trackers"],
        ["Events", "Nothing has happened"],
        ["Overview", "Downloaded"],
      ] as const) {
        await tab(page, title).click();
        await page.getByRole("tabpanel").getByText(text).waitFor();
        await checkView(page, title.toLowerCase());
      }
      await button(page, "More actions").click();
      await checkView(page, "menu", [wide]);
      assert.equal(await page.getByRole("menuitem", { name: "Publish" }).count(), 0);
      await page.getByRole("menuitem", { name: "Budget, price and limits…" }).click();
      await page.getByRole("checkbox", { name: "Limit upload to" }).check();
      await page.getByRole("spinbutton", { name: "Limit upload to" }).fill("42");
      await checkView(page, "options");
      await page.keyboard.press("Enter");
      await bob.awaitField(name, "uploadLimit", 42);
      assert.equal(await bob.field(name, "uploadLimited"), true);
      assert.equal(await bob.field(name, "ownPrice"), null);

      await dialog(page, "Budget, price and limits").waitFor({ state: "detached" });
      await row(page, name).click({ button: "right" });
      await page.getByRole("menuitem", { name: "Labels…" }).click();
      await page.getByRole("textbox", { name: "Labels" }).fill("linux,");
      await page.keyboard.press("Enter");
      await place(page, "linux").click();
      await row(page, "Birdsong").waitFor({ state: "detached" });
      assert.equal(await row(page, name).count(), 1);
    },
  ],

  [
    "the keyboard acts only on the torrents that are listed",
    async ({ page, bob }) => {
      await place(page, "All").click();
      await row(page, "Birdsong").click();
      await page.keyboard.press("Control+a");
      await page.getByLabel("Search torrents").fill("WÉATHER");
      await row(page, "Birdsong").waitFor({ state: "detached" });
      await button(page, "Pause").click();
      await bob.awaitField("Weather records", "state", "paused");
      await page.getByRole("listbox").press("Delete");
      await page.getByLabel("Also delete the files").check();
      await checkView(page, "remove");
      await page.keyboard.press("Enter");
      await page.getByText("No torrents here").waitFor();
      assert.equal(await bob.field("Birdsong of the north.wav", "state"), "seeding");
      await page.getByLabel("Search torrents").fill("");
      await page.getByRole("listbox").press("Escape");
    },
  ],

  [
    "on a phone, the menu slides in, a tap opens a torrent, and Back returns",
    async ({ page }) => {
      await page.setViewportSize(phone);
      await button(page, "Menu").click();
      await checkView(page, "drawer", [phone]);
      await place(page, "Seeding").click();
      await row(page, "Astronomy").click();
      await page.getByRole("tabpanel").getByText("Bought: 100%").waitFor();
      await checkView(page, "bought");
      await page.setViewportSize(phone);
      await page.goBack();
      await page.getByRole("region", { name: "Details" }).waitFor({ state: "detached" });
      await page.setViewportSize(wide);
    },
  ],

  [
    "a long list makes only the rows in sight",
    async ({ page, bob }) => {
      for (let number = 1; number <= 80; number++) {
        await bob.call("torrent-add", {
          filename: `magnet:?xt=urn:btih:${String(number).padStart(40, "0")}&dn=Volume+${number}`,
          paused: true,
        });
      }
      await place(page, "Paused").getByText("80").click();
      await row(page, "Birdsong").waitFor({ state: "detached" });
      assert.ok((await row(page, "Volume").count()) < 60);
      await page.getByRole("listbox").press("End");
      await page.getByRole("option", { name: "Volume 80", selected: true }).waitFor();
    },
  ],

  [
    "settings are saved together, and a bad one changes nothing",
    async ({ page, bob }) => {
      await place(page, "Settings").click();
      for (const title of ["Downloads", "Speed", "Network", "Community", "Appearance", "Money"]) {
        await tab(page, title).click();
        await page.getByRole("tabpanel", { name: title }).waitFor();
        await checkView(page, `settings-${title.toLowerCase()}`);
      }
      await page.getByRole("checkbox", { name: "Daily cap" }).check();
      await page.getByRole("spinbutton", { name: "Daily cap" }).fill("");
      await tab(page, "Speed").click();
      await page.getByRole("tabpanel", { name: "Speed" }).waitFor();
      await button(page, "Save").click();
      await page.getByRole("alert").getByText("A number is missing").waitFor();
      await tab(page, "Money").click();
      await page.getByRole("spinbutton", { name: "Daily cap" }).fill("250");
      await tab(page, "Downloads").click();
      await page.getByRole("checkbox", { name: "At a ratio of" }).check();
      await page.getByRole("spinbutton", { name: "At a ratio of" }).selectText();
      await page.keyboard.type("1.05");
      await page.getByLabel("Add torrent files from").fill("not/absolute");
      await page.keyboard.press("Enter");
      await page.getByRole("alert").getByText("absolute path").waitFor();
      assert.equal((await bob.call("session-get"))["daily-cap"], null);
      await page.getByLabel("Add torrent files from").fill("");
      await button(page, "Save").click();
      await page.getByText("The settings are saved.").waitFor();
      const saved = await bob.call("session-get");
      assert.deepEqual(
        [
          saved["daily-cap"],
          saved["seed-ratio-limit"],
          saved["seed-ratio-limit-enabled"],
          saved["max-price-is-standard"],
        ],
        [250, 1.05, true, true],
      );
    },
  ],

  [
    "a rule takes from a feed what its preview showed",
    async ({ page, bob, neighbour }) => {
      const items = ["Night trains S01E01", "Cooking with gas S03E09"].map(
        (title, index) =>
          `<item><title>${title}</title><link>magnet:?xt=urn:btih:${`c${index}`.repeat(20)}&amp;dn=${encodeURIComponent(title)}</link></item>`,
      );
      neighbour.pages.set(
        "/feed",
        `<rss version="2.0"><channel><title>New this week</title>${items.join("")}</channel></rss>`,
      );
      await place(page, "RSS").click();
      await page.getByText("Follow a site's new torrents").waitFor();
      await button(page, "Add a feed…").click();
      await page.getByLabel("Address").fill(`${neighbour.url}feed`);
      await page.keyboard.press("Enter");
      await page.getByRole("cell", { name: "Cooking with gas" }).waitFor();
      await checkView(page, "rss");
      await button(page, "Add a rule…").click();
      await page.getByLabel("Name").fill("Trains");
      await page.getByLabel("Must contain").fill("night trains");
      await page.getByText("It matches 1 item now").waitFor();
      await page.getByLabel("Also add the items that match now").check();
      await checkView(page, "rss-rule");
      await button(page, "Save").click();
      await page.getByText("Only what is free").waitFor();
      await checkView(page, "rss-rules");
      await eventually("it is added", async () => (await bob.field("Night trains S01E01", "id")) !== undefined);
      assert.equal(await bob.field("Cooking with gas S03E09", "id"), undefined);
      await tab(page, "Items").click();
      await page.getByRole("row", { name: "Cooking with gas" }).getByRole("button", { name: "Add" }).click();
      await page.getByRole("row", { name: "Cooking with gas" }).getByText("Added", { exact: true }).waitFor();
    },
  ],

  [
    "the log has the daemon's lines",
    async ({ page }) => {
      await place(page, "Log").click();
      await page.getByText("is ready: peers on port").waitFor();
      await checkView(page, "log");
    },
  ],
];
