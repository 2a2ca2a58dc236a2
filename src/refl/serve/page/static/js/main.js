// The start: find out who is here, and show them the review or the way in.

import * as api from "./lib/api.js";
import { credential, forget, keep } from "./lib/credential.js";
import { fill, h } from "./lib/dom.js";
import { listen } from "./lib/keys.js";
import { failed, loading } from "./parts/states.js";
import { keyForm, linkNeeded } from "./screens/sign_in.js";
import { Shell } from "./shell.js";

const LINK = "#link=";

let shell = null;

async function start() {
  showAlone(loading());
  try {
    const news = await useLink();
    if (!credential()) return await showWayIn(news);
    const me = await api.get("v1/review/overview");
    shell = new Shell(me, me.by_link ? null : () => signOut());
    shell.show();
  } catch (error) {
    if (error.code === "forbidden") await signOut(api.explained(error));
    else if (error.code !== "unauthorized") showAlone(failed(error, start)); // "refused" has that
  }
}

/** Exchanges the link's secret for a token. Resolves to what went wrong, if anything did. */
async function useLink() {
  if (!location.hash.startsWith(LINK)) return null;
  const secret = location.hash.slice(LINK.length);
  history.replaceState(null, "", "#/queue");
  try {
    const { token, place } = await api.post("page/link", { secret }, { token: null });
    keep(token, true); // for other tabs too; it is worth nothing once the command has ended
    history.replaceState(null, "", place);
    return null;
  } catch (error) {
    if (error.code === "unreached") throw error;
    return "That link was used already, or is too old.";
  }
}

async function showWayIn(news, wasRefused = false) {
  const { by_link: byLink } = await api.get("page/way-in");
  if (wasRefused)
    news = byLink ? "This review has ended." : "Your key was revoked, or is no longer valid.";
  showAlone(byLink ? linkNeeded(news) : keyForm(news, start));
  document.querySelector("[autofocus]")?.focus();
}

function signOut(news, wasRefused) {
  showAlone(loading()); // first, so that what a screen still has to send goes with the key
  forget();
  return showWayIn(news, wasRefused).catch((error) => showAlone(failed(error, start)));
}

function showAlone(element) {
  shell?.stop();
  shell = null;
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  fill(document.body, h("main", element));
  document.title = "refl";
}

api.connection.addEventListener("refused", () => signOut(null, true));
addEventListener("hashchange", () => (location.hash.startsWith(LINK) ? start() : shell?.show()));
listen((event) => shell?.press(event));
start();
