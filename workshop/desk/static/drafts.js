// Keeps what a marker types. It goes into the browser's storage at once, and stays there until the
// desk has it on disk.

import { byId, say, send } from "./desk.js";

const PAUSE = 300; // milliseconds after the last key
export const RETRY = 1500;
let timer;
let sending = Promise.resolve();

export function keep(address, body) {
  localStorage.setItem(address, body);
  say("Saving…");
  clearTimeout(timer);
  timer = setTimeout(sendAll, PAUSE);
}

// Call this before a mark is sent, so that no draft can arrive after it.
export async function pause() {
  clearTimeout(timer);
  await sending;
  clearTimeout(timer);
}

export function forget(address) {
  localStorage.removeItem(address);
}

export function sendAll() {
  clearTimeout(timer);
  return (sending = sending.then(async () => {
    const own = Object.keys(localStorage).filter((key) => key.startsWith(byId("sheet").dataset.ownLinks));
    for (const address of own) {
      const body = localStorage.getItem(address);
      if (body === null) continue; // another tab has sent it
      const { problem, mayPass } = await send(address, new URLSearchParams(body));
      if (problem) say(`Not saved. ${problem}${mayPass ? " Trying again…" : ""}`, true);
      if (mayPass) {
        timer = setTimeout(sendAll, RETRY);
        return;
      }
      if (!problem && localStorage.getItem(address) === body) {
        forget(address);
        say(body ? "Draft saved" : "");
      }
    }
  }));
}
