import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { type BrowserContext, chromium, type Page } from "playwright-core";
import { type Daemon, patience } from "./daemon";

export const wide = { width: 1440, height: 860 };
export const phone = { width: 360, height: 720 };

export function startChromium() {
  return chromium.launch({
    executablePath: execFileSync("which", ["chromium"], { encoding: "utf8" }).trim(),
    timeout: patience,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ],
  });
}

/** Also collects what must never happen: an exception, a breach of the policy, a request to elsewhere, a password box. */
export async function openPage(context: BrowserContext, daemon: Daemon, faults: string[]) {
  context.setDefaultTimeout(patience);
  const page = await context.newPage();
  page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
  page.on("console", (message) => {
    if (/Content.Security.Policy|Trusted/i.test(message.text())) faults.push(message.text());
  });
  page.on("request", (request) => {
    if (!request.url().startsWith(daemon.remote.page) && !request.url().startsWith("data:"))
      faults.push(`it loads ${request.url()}`);
  });
  page.on("response", (response) => {
    if ("www-authenticate" in response.headers()) faults.push(`${response.url()} asks for a password`);
  });
  await page.goto(daemon.remote.page);
  return page;
}

export async function logIn(page: Page, password: string) {
  await page.getByLabel("Password").fill(password);
  await page.keyboard.press("Enter");
}

/** Runs in the page. Names what is cut off, has no name for a screen reader, or shows a value that is missing. */
export function findFlaws() {
  const scope = document.querySelector("dialog[open]") ?? document.body;
  const flaws = [...scope.querySelectorAll<HTMLElement>("*")].flatMap((element) => {
    const box = element.getBoundingClientRect();
    const { overflowX, textOverflow } = getComputedStyle(element);
    const name = element.outerHTML.slice(0, 120);
    const isField = element.matches("input, select, textarea");
    const isElided = (each: Element | null) => each !== null && getComputedStyle(each).textOverflow === "ellipsis";
    if (box.width === 0 || isElided(element.parentElement)) return [];
    if (box.left < -1 || box.right > innerWidth + 1) return [`off the screen: ${name}`];
    if (
      !isField &&
      overflowX !== "visible" &&
      textOverflow !== "ellipsis" &&
      element.scrollWidth > element.clientWidth + 1
    ) {
      return [`cut off: ${name}`];
    }
    const hasName = element.ariaLabel ?? (isField ? (element as HTMLInputElement).labels?.length : element.textContent);
    return element.matches("input, select, textarea, button, a") && !hasName ? [`no name: ${name}`] : [];
  });
  return [...flaws, ...(document.body.innerText.match(/.*(undefined|NaN|\[object).*/g) ?? [])];
}

const settle = (page: Page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

/** Checks the view at three widths. With QUID_PICTURES, it saves a picture of each in light and dark. */
export async function checkView(page: Page, name: string, sizes = [phone, { width: 760, height: 720 }, wide]) {
  const folder = process.env.QUID_PICTURES;
  for (const size of sizes) {
    await page.setViewportSize(size);
    await settle(page);
    for (const colorScheme of folder ? (["dark", "light"] as const) : []) {
      await page.emulateMedia({ colorScheme });
      await settle(page);
      await page.screenshot({ path: join(folder ?? "", `${name}-${size.width}-${colorScheme}.png`), caret: "initial" });
    }
    assert.deepEqual(await page.evaluate(findFlaws), [], `${name} at ${size.width} px`);
  }
}
