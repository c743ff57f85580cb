import { createECDH, randomBytes } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, gate, run, test } from "./kit";

test("a triggered chat says where it came from, and leaves the inbox once it is seen", async ({
  user,
  model,
  machine,
}) => {
  model.will(run("echo 'All is well.' > report.txt"), "The report is written.", "Nothing is new.");
  await machine.trigger("Write the nightly report");
  await user.openList();
  const needing = user.list.getByRole("region", { name: "Needs you" });
  await expect(needing).toContainText(/nightly report.*trigger/);
  const quiet = await machine.trigger("Look for updates");
  await machine.isAnswered(quiet, "Nothing is new.");
  await user.inspect("triggered-list");
  await user.open("Write the nightly report");
  await expect(user.transcript).toContainText("Begun unattended: trigger");
  await expect(user.button("Apply")).toBeEnabled();
  await user.inspect("triggered");
  await user.press("Apply");
  await user.isAnswered("You applied");
  expect(machine.read("report.txt")).toBe("All is well.\n");

  const inbox = () => machine.run(":inbox", "list");
  await expect.poll(inbox).not.toContain("nightly report");
  expect(await inbox()).toContain("Look for updates");
  await user.open("Look for updates");
  await expect.poll(inbox).toContain("Nothing waits");
});

test("a chat that waits for its turn says so", async ({ user, model, machine }) => {
  const held = gate();
  machine.write(
    "../.aish/handlers/deploy.toml",
    "on = 'hook'\ndirectory = '~/project'\nrequest = 'Check the site'",
  );
  const [secret = ""] = (await machine.run(":webhook", "secret", "deploy")).split("\n");
  // Three are at work at once.
  for (const body of ["1", "2", "3", "4"]) {
    model.will([held.wait, "Done."]);
    await fetch(`${machine.address}/hooks/deploy`, {
      method: "POST",
      headers: { "X-Gitlab-Token": secret },
      body,
    });
  }
  await user.openList();
  await user.list.getByRole("link", { name: /hook deploy · queued/ }).click();
  await expect(user.transcript).toContainText("queued");
  await user.inspect("queued");
  held.open();
  await user.isAnswered("Done.");
});

test("notifications are switched on and off, shown, and lead to their chat", async ({
  page,
  context,
  visitor: user,
  model,
  machine,
}) => {
  // Chromium subscribes only at Google's service, so these two stand in for it.
  const pushes: unknown[] = [];
  const service = createServer((push, response) => response.writeHead(201).end(`${pushes.push(push.url)}`));
  await once(service.listen(0, "127.0.0.1").unref(), "listening");
  const subscription = {
    endpoint: `http://127.0.0.1:${(service.address() as AddressInfo).port}/phone`,
    keys: {
      p256dh: createECDH("prime256v1").generateKeys("base64url"),
      auth: randomBytes(16).toString("base64url"),
    },
  };
  await page.addInitScript(`{
    const json = ${JSON.stringify(subscription)};
    const own = { ...json, toJSON: () => json, unsubscribe: async () => delete localStorage.signer };
    PushManager.prototype.getSubscription = async () => (localStorage.signer ? own : null);
    PushManager.prototype.subscribe = async (it) => (localStorage.signer = it.applicationServerKey) && own;
  }`);
  const signer = () => page.evaluate(() => localStorage.getItem("signer"));
  const control = user.dialog.getByRole("switch", { name: "Notifications" });
  const openMenu = async () => {
    await user.openList();
    await user.press("More");
  };
  const flip = (method: string) =>
    Promise.all([
      page.waitForResponse((it) => it.url().endsWith("/api/push") && it.request().method() === method),
      control.click(),
    ]);

  await user.signIn();
  await openMenu();
  await control.click();
  await expect(user.dialog.getByRole("alert")).toContainText("does not allow");
  await expect(control).not.toBeChecked();
  await context.grantPermissions(["notifications"]);
  await flip("POST");
  await expect(control).toBeChecked();
  await user.inspect("notifications");
  expect({ key: await signer() }).toEqual(await machine.api("GET", "/api/push"));
  await user.press("Close");
  model.will("Nothing is new.");
  const chat = await machine.trigger("Look for updates");
  await expect.poll(() => pushes).toEqual(["/phone"]);

  // The server's own tests decrypt what it sends.
  const text = `Chat ${chat} (trigger) has finished`;
  const data = JSON.stringify({ chat, text, link: `https://another-name.invalid/#/chat/${chat}` });
  const devTools = await context.newCDPSession(page);
  const registrationId = await new Promise<string>((resolve) => {
    devTools.on("ServiceWorker.workerRegistrationUpdated", ({ registrations: [first] }) => {
      if (first) resolve(first.registrationId);
    });
    devTools.send("ServiceWorker.enable");
  });
  const shown = () =>
    page.evaluate(async () =>
      (await (await navigator.serviceWorker.ready).getNotifications()).map(({ body }) => body),
    );
  // Chromium drops a push that comes before the worker is active, and forgets a notification that is
  // listed while it is still being put up. Each push takes the place of the last.
  await expect(async () => {
    await devTools.send("ServiceWorker.deliverPushMessage", {
      origin: machine.address,
      registrationId,
      data,
    });
    await expect.poll(shown, { timeout: 10_000 }).toEqual([text]);
  }).toPass();
  await context.serviceWorkers()[0]?.evaluate(`registration.getNotifications().then(([notification]) => {
    dispatchEvent(new NotificationEvent("notificationclick", { notification }));
  })`);
  await expect(page).toHaveURL(`${machine.address}/#/chat/${chat}`);
  await user.isAnswered("Nothing is new.");
  await expect.poll(shown).toEqual([]);

  await page.reload();
  await openMenu();
  await expect(control).toBeChecked();
  await flip("DELETE");
  await expect(control).not.toBeChecked();
  expect(await signer()).toBeNull();
  await flip("POST");
  await user.press("Sign out");
  await expect(page.getByRole("heading", { name: "Sign in to aish" })).toBeVisible();
  expect(await signer()).toBeNull();

  await page.addInitScript("delete window.PushManager");
  await user.signIn();
  await openMenu();
  await expect(user.button("Sign out")).toBeVisible();
  await expect(control).toHaveCount(0);
});
